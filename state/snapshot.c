#include "state/snapshot.h"

#include "state/record.h"

#include <inttypes.h>
#include <stdlib.h>

const Snapshot *state_snapshot(const State *state, Arena *arena)
{
    Snapshot *snapshot = ARENA_NEW(arena, Snapshot);
    *snapshot = (Snapshot){state_lineage(state), state_serial(state), state_outputs(state)};
    snapshot->objects = state_objects(state, arena, &snapshot->object_count);
    return snapshot;
}

const Object *snapshot_find(const Snapshot *snapshot, const Address *address)
{
    const Object *wanted = &(Object){.address = *address};
    const Object **found = snapshot->object_count
                               ? bsearch(&wanted, snapshot->objects, snapshot->object_count,
                                         sizeof *snapshot->objects, object_order)
                               : NULL;
    return found ? *found : NULL;
}

static bool same_content(const Snapshot *a, const Snapshot *b)
{
    bool same = a->object_count == b->object_count && value_identical(a->outputs, b->outputs);
    for (size_t i = 0; same && i < a->object_count; i++)
        same = object_order(&a->objects[i], &b->objects[i]) == 0 &&
               record_equal(a->objects[i], b->objects[i]);
    return same;
}

bool snapshot_check_push(const Snapshot *given, const char *name, const Snapshot *current,
                         bool adopts, Diags *diags)
{
    bool related = str_equal(given->lineage, current->lineage);
    bool is_newer = given->serial > current->serial || (adopts && given->serial == current->serial);
    if ((current->object_count == 0 && current->outputs->length == 0) ||
        (related && (is_newer || same_content(given, current))))
        return true;

    Diag *diag = diag_error(diags, NO_SPAN, "%s is %s the current state", name,
                            related ? "no newer than" : "not related to");
    if (related)
        diag_detail(diag, "Its serial is %" PRId64 ", and the state's is %" PRId64 ".",
                    given->serial, current->serial);
    else
        diag_detail(diag, "Its lineage is \"%.*s\", and the state's is \"%.*s\".",
                    STR_ARG(given->lineage), STR_ARG(current->lineage));
    diag_hint(diag, "To replace the state all the same, add -force.");
    return false;
}

void state_replace(State *state, const Snapshot *content)
{
    Arena *scratch = arena_new();
    size_t count;
    const Object **old = state_objects(state, scratch, &count);
    for (size_t i = 0; i < count; i++)
        state_remove(state, old[i]);
    arena_free(scratch);
    for (size_t i = 0; i < content->object_count; i++)
        state_put(state, content->objects[i]);
    state_set_outputs(state, content->outputs);
}

void state_push(State *state, const Snapshot *given)
{
    state_replace(state, given);
    /* The serial never goes back, or a stale plan could come to match it. */
    state_set_identity(state, given->lineage, MAX(given->serial, state_serial(state) + 1));
}

Snapshot snapshot_own_part(Arena *arena, const Snapshot *given)
{
    Snapshot kept = *given;
    kept.objects = ARENA_ARRAY(arena, const Object *, given->object_count);
    kept.object_count = 0;
    for (size_t i = 0; i < given->object_count; i++) {
        const Object *object = given->objects[i];
        if (object->external) {
            Entry id = {STR("id"), value_get(object->value, STR("id"))};
            if (object->address.is_data || object->deposed.len || object->tainted ||
                !record_has_steps(object))
                continue;
            Object *reduced = arena_copy(arena, object, sizeof *object);
            reduced->value =
                value_object(arena, arena_copy(arena, &id, sizeof id), id.value != NULL);
            reduced->provider = NULL;
            object = reduced;
        }
        kept.objects[kept.object_count++] = object;
    }
    return kept;
}
