/* One ProviderCall as it is put to an installed provider, and the parts that requests and answers
 * have in common. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_OPERATION_H
#define HCLRUN_PROVIDERS_PLUGIN_OPERATION_H

#include "providers/plugin/internal.h"

typedef struct {
    Caller caller;
    ProviderCall *call;
    const ResourceType *type;
    Str type_name;
    ProviderRecord record; /* the call's, and then as each answer leaves it */
} Operation;

/* Finds the process with the call's settings. False after an error. */
bool operation_begin(Operation *operation, ProviderCall *call);

/* `object` is NULL for none. */
Pb__Value *operation_object(const Operation *operation, const Value *object);
Pb__Value *operation_meta(const Operation *operation);
Pb__Identity *operation_identity(const Operation *operation);
Pb__RawState *operation_raw(const Operation *operation, Str json);

/* The object in an answer, which may be null or hold unknowns. NULL after an error. */
const Value *operation_take_object(const Operation *operation, const Pb__Value *message);

/* The same for one that must be wholly known, as it is to be recorded. */
const Value *operation_take_state(const Operation *operation, const Pb__Value *message);

/* The same, but blocks that the provider gave as null stay so. */
const Value *operation_take_known(const Operation *operation, const Pb__Value *message);

/* Notes the identity in an answer, if it has one. */
void operation_take_identity(Operation *operation, const Pb__Identity *message);

/* hclrun does not offer to put a change off, so such an answer is an error. */
bool operation_is_deferred(const Operation *operation, const Pb__Deferred *deferred);

/* Gives the call its result, unless that is NULL, with the record that goes with it. */
void operation_finish(const Operation *operation, const Value *result);

/* The members of plugin_provider. recorded.c: */
ProviderFunction plugin_upgrade, plugin_read, plugin_import, plugin_move;
/* changes.c: */
ProviderFunction plugin_plan, plugin_apply;
/* sources.c: */
ProviderFunction plugin_read_data, plugin_open, plugin_renew, plugin_close;

#endif
