/* What the engine asks of a provider. The operations are those of Terraform's plugin protocol, as
 * far as they are used. A provider's schemas, with their checks, are in its ResourceTypes. */
#ifndef HCLRUN_PROVIDERS_PROVIDER_H
#define HCLRUN_PROVIDERS_PROVIDER_H

#include "schema/path.h"
#include "schema/resource_type.h"

/* Each says which members of the call it takes. Its result is NULL after an error, unless stated.
 */
typedef enum {
    /* ReadResource: `prior` as it is now, or a null value if it is gone. */
    PROVIDER_READ,
    /* PlanResourceChange: what `prior`, NULL for a new object, would become if `proposed` were
     * applied. Sets `requires_replace`. */
    PROVIDER_PLAN,
    /* ApplyResourceChange: makes `prior` into `proposed`, the result of a plan. With no `prior` it
     * creates; with no `proposed` it destroys, and gives a null value. A result may come with
     * errors: the object then exists, but is only half made. */
    PROVIDER_APPLY,
    /* ReadDataSource: the object for `proposed`, whose arguments are all known. */
    PROVIDER_READ_DATA,
    /* ImportResourceState: the object that `id` names. */
    PROVIDER_IMPORT,
    /* MoveResourceState: an object of this type for `prior`, which is of one in `moves_from`. */
    PROVIDER_MOVE,
} ProviderOperation;

/* One request and its answer. While it is performed, nothing else may use its arena or diags. */
typedef struct {
    ProviderOperation operation;
    const ResourceType *type;
    /* The arguments as configured. In a read, import, move or destroy only `span` is set, for
     * diagnostics to point at. */
    Arguments config;
    const Value *prior;
    const Value *proposed;
    Str id;
    /* In a destroy that is half of a replacement, the new object as far as it is known; else NULL.
     * The plugin protocol has no such member. */
    const Value *successor;

    Arena *arena; /* for the answer */
    Diags *diags;

    const Value *result;
    AttributePath *requires_replace; /* what has changed, and cannot be updated in place */
    size_t requires_replace_count;
} ProviderCall;

/* Blocks until the answer is there. `cancel_fd` becomes readable if the run is interrupted; it is
 * -1 for a call that is not slow. */
typedef void ProviderFunction(ProviderCall *call, int cancel_fd);

struct Provider {
    /* Whether the call may wait or compute for long, and so belongs on another thread. */
    bool (*is_slow)(const ProviderCall *call);
    ProviderFunction *read;
    ProviderFunction *plan;
    ProviderFunction *apply;
    ProviderFunction *read_data;
    ProviderFunction *import;
    ProviderFunction *move;
};

static inline bool provider_is_slow(const ProviderCall *call)
{
    return call->type->provider->is_slow(call);
}

/* Hands the call to the provider of its type, on this thread. */
void provider_perform(ProviderCall *call, int cancel_fd);

#endif
