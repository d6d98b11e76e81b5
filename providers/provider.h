/* What the engine asks of a provider. The operations are those of Terraform's plugin protocol, as
 * far as they are used. A provider's schemas, with their checks, are in its ResourceTypes. */
#ifndef HCLRUN_PROVIDERS_PROVIDER_H
#define HCLRUN_PROVIDERS_PROVIDER_H

#include "schema/path.h"
#include "schema/resource_type.h"
#include "state/state.h"

/* Each says which members of the call it takes. Its result is NULL after an error, unless stated.
 */
typedef enum {
    /* UpgradeResourceState: `prior`, which may be of an older schema, in today's. Only an installed
     * provider is asked. */
    PROVIDER_UPGRADE,
    /* ReadResource: `prior` as it is now, or a null value if it is gone. */
    PROVIDER_READ,
    /* PlanResourceChange: what `prior`, NULL for a new object, would become if `proposed` were
     * applied. Sets `requires_replace`. An installed provider is also asked before a destroy,
     * with no `proposed`, and gives a null value. */
    PROVIDER_PLAN,
    /* ApplyResourceChange: makes `prior` into `proposed`, the result of a plan. With no `prior` it
     * creates; with no `proposed` it destroys, and gives a null value. A result may come with
     * errors: the object then exists, but is only half made. */
    PROVIDER_APPLY,
    /* ReadDataSource: the object for `proposed`, whose arguments are all known. */
    PROVIDER_READ_DATA,
    /* ImportResourceState: the object that `id`, or else `identity`, names. */
    PROVIDER_IMPORT,
    /* MoveResourceState: an object of this type for `prior`, which is of `prior_type`. */
    PROVIDER_MOVE,
    /* OpenEphemeralResource: the object for `config`. Sets `renew_at`. */
    PROVIDER_OPEN,
    /* Both take the `record` that the last call on the ephemeral resource gave, and give a null
     * value. The first sets `renew_at`. */
    PROVIDER_RENEW,
    PROVIDER_CLOSE,
} ProviderOperation;

/* A provider block, evaluated. In a plan it may hold unknowns. */
typedef struct {
    Str address; /* as in ProviderRecord.config */
    Arguments arguments;
} ProviderSettings;

/* One request and its answer. While it is performed, nothing else may use its arena or diags. */
typedef struct {
    ProviderOperation operation;
    const ResourceType *type;
    const Address
        *address; /* of the instance, for a mock; NULL if it is ephemeral or being moved */
    /* The arguments as configured. In a read, import, move or destroy only `span` is set, for
     * diagnostics to point at. */
    Arguments config;
    const Value *prior;
    const Value *proposed;
    Str id;
    /* In a destroy that is half of a replacement, the new object as far as it is known; else NULL.
     * The plugin protocol has no such member. */
    const Value *successor;

    /* For an installed provider alone. */
    const ProviderSettings *settings; /* NULL in a move */
    const ProviderRecord *record;     /* of `prior`; in an apply, what the plan gave; or NULL */
    const Value *effective_config;    /* in a plan: the arguments after ignore_changes */
    const Value *meta;                /* as Resource.provider_meta */
    const Value *identity;
    Str prior_type;
    Str prior_source; /* of that type's provider */

    Arena *arena; /* for the answer */
    Diags *diags;

    const Value *result;
    AttributePath *requires_replace; /* what cannot be updated in place, if it has changed */
    size_t requires_replace_count;
    const ProviderRecord *result_record; /* with each result of an installed provider */
    bool is_loose; /* the provider is of the older kind, whose plans may stray from the request */
    int64_t renew_at; /* in seconds since 1970; 0 for never */
} ProviderCall;

/* Blocks until the answer is there. `cancel_fd` becomes readable if the run is interrupted; it is
 * -1 for a call that is not slow. */
typedef void ProviderFunction(ProviderCall *call, int cancel_fd);

struct Provider {
    /* Whether the call may wait or compute for long, and so belongs on another thread. */
    bool (*is_slow)(const ProviderCall *call);
    ProviderFunction *upgrade;
    ProviderFunction *read;
    ProviderFunction *plan;
    ProviderFunction *apply;
    ProviderFunction *read_data;
    ProviderFunction *import;
    ProviderFunction *move;
    ProviderFunction *open;
    ProviderFunction *renew;
    ProviderFunction *close;
};

static inline bool provider_is_slow(const ProviderCall *call)
{
    return call->type->provider->is_slow(call);
}

/* A copy that owns its text, but for `config`. `record` may be NULL. */
const ProviderRecord *provider_record_copy(Arena *arena, const ProviderRecord *record);

/* Hands the call to the provider of its type, on this thread. */
void provider_perform(ProviderCall *call, int cancel_fd);

#endif
