/* Whose are the resources of types that are not built in: hclrun's, or Terraform's. */
#include "state/backend/backend.h"

#include <stdlib.h>

/* As the adopted serial: Terraform's state has been pushed, and was not adopted. */
enum {
    NOT_ADOPTED = -1
};

typedef struct {
    bool has_own;
    bool has_external;
} Records;

static void note_record(void *context, const Object *object)
{
    Records *records = context;
    records->has_own |= object->provider != NULL;
    records->has_external |= object->external;
}

static bool is_in_sight(const Backend *backend, Str type)
{
    return str_is(type, "local") || (str_is(type, "pg") && backend->options.conn_str);
}

/* The block may have been changed for hclrun's sake, while Terraform's state stayed where it was.
 */
Str backend_hiding_terraform(const Backend *backend)
{
    if (!is_in_sight(backend, backend->settings.type))
        return backend->settings.type;
    Str earlier = backend_type_of_terraform(backend->arena);
    return is_in_sight(backend, earlier) ? STR("") : earlier;
}

/* Terraform's old file may well be lying there still, even once all in it has been destroyed. */
static bool was_adopted(const Backend *backend, const Snapshot *theirs)
{
    int64_t serial = state_adopted_serial(backend->state);
    return serial && theirs->serial <= serial &&
           str_equal(theirs->lineage, state_lineage(backend->state));
}

bool backend_leaves_to_terraform(Backend *backend, bool *leaves)
{
    Records records = {0};
    state_each_object(backend->state, note_record, &records);
    *leaves = !records.has_own;
    if (records.has_own || records.has_external ||
        state_adopted_serial(backend->state) == NOT_ADOPTED ||
        (backend_hiding_terraform(backend).len && !state_adopted_serial(backend->state)))
        return true;
    const TerraformState *terraform = backend_terraform(backend, NULL);
    *leaves = !terraform || (terraform->snapshot && !was_adopted(backend, terraform->snapshot));
    return terraform;
}

void backend_note_owner(State *state, const Snapshot *pushed, bool adopts)
{
    bool has_external = false;
    for (size_t i = 0; i < pushed->object_count; i++)
        has_external |= pushed->objects[i]->external;
    state_set_adopted_serial(state, adopts ? pushed->serial : has_external ? NOT_ADOPTED : 0);
}

bool backend_check_not_terraforms(Backend *backend, const Address *address)
{
    const TerraformState *terraform = backend_terraform(backend, NULL);
    const Snapshot *theirs = terraform ? terraform->snapshot : NULL;
    const Object *object =
        theirs && !was_adopted(backend, theirs) ? snapshot_find(theirs, address) : NULL;
    /* One with a provider's record is in a copy that hclrun has written. */
    if (!object || !object->external)
        return terraform;
    Diag *diag = diag_error(backend->diags, NO_SPAN, "Terraform has already made %s",
                            address_text(backend->arena, address).ptr);
    diag_detail(diag, "It is recorded in %s, and hclrun would make it a second time.",
                terraform->name);
    diag_hint(diag,
              "Give that state to \"hclrun state push\" to leave its resources to Terraform, or "
              "add -adopt to take them over. If it is out of date, move it away.");
    return false;
}

typedef struct {
    Arena *arena;
    GHashTable *seen;
    Str *addresses;
    size_t count;
} Addresses;

static void note_provider(void *context, const Object *object)
{
    Addresses *found = context;
    if (object->provider && !object->address.is_data &&
        g_hash_table_add(found->seen, (Str *)&object->provider->config))
        ARENA_APPEND(found->arena, found->addresses, found->count, object->provider->config);
}

const Str *backend_recorded_providers(const Backend *backend, size_t *count)
{
    Addresses found = {.arena = backend->arena, .seen = str_table_new(backend->arena)};
    state_each_object(backend->state, note_provider, &found);
    if (found.count)
        qsort(found.addresses, found.count, sizeof(Str), str_order);
    *count = found.count;
    return found.addresses;
}
