/* From an instance's arguments and its recorded object to the object that it should become. */
#ifndef HCLRUN_ENGINE_PROPOSAL_H
#define HCLRUN_ENGINE_PROPOSAL_H

#include "config/scope.h"
#include "providers/builtin/resource.h"
#include "state/state.h"

static inline const ResourceType *resource_type_of(const Resource *resource)
{
    return (const ResourceType *)resource->schema;
}

/* The value at `path` within `value`: NULL if there is none, unknown if the way there is. */
const Value *attribute_path_get(const Value *value, const AttributePath *path);

/* The object that `arguments` ask for. Results are as in `prior`, as is whatever ignore_changes
 * names; with no `prior` they are unknown. NULL after an error.
 *
 * During apply, `planned` is the plan's object, and it is an error if an argument
 * that it knew has changed. */
const Value *proposal_make(const Evaluator *ev, const Resource *resource,
                           const Arguments *arguments, const Value *prior, const Value *planned);

typedef struct {
    bool changed; /* in a value, or in what is sensitive */
    Str *forcing; /* the changed attributes that cannot be updated in place */
    size_t forcing_count;
} Difference;

/* The names live in `arena`. */
Difference proposal_compare(Arena *arena, const Schema *schema, const Value *prior,
                            const Value *proposed);

/* `value` with the marks of the schema, and those of `model` at the same paths. */
const Value *proposal_mark(Arena *arena, const Schema *schema, const Value *value,
                           const Value *model);

/* The record of an instance that is imported from `id`, which is written at `span`. Its steps count
 * as done. NULL after an error. */
const Object *import_object(Arena *arena, const Address *address, Str id, Span span, Diags *diags);

/* A resource's pre- or postconditions. A refresh only takes note of what there is, so there a
 * failed one is a warning, and the result is true. */
bool resource_conditions_hold(Evaluator *ev, const Conditions *conditions, bool refresh_only,
                              const char *summary);

#endif
