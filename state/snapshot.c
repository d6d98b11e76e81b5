#include "state/tfstate/tfstate.h"

#include "state/record.h"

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

bool state_file_detect(const char *path)
{
    return file_starts_with(path, STR("SQLite format 3\0"));
}

const Snapshot *state_file_read(Arena *arena, const char *path, Diags *diags)
{
    if (!state_file_detect(path))
        return tfstate_read(arena, path, diags);
    State *state = state_open(arena, &(StateOptions){.path = path}, diags);
    const Snapshot *snapshot = state ? state_snapshot(state, arena) : NULL;
    state_close(state);
    return snapshot;
}

const Value *state_file_outputs(Arena *arena, const char *path, Diags *diags)
{
    const Snapshot *snapshot = state_file_read(arena, path, diags);
    return snapshot ? snapshot->outputs : NULL;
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

Snapshot snapshot_own_part(Arena *arena, const Snapshot *given)
{
    Snapshot kept = *given;
    kept.objects = ARENA_ARRAY(arena, const Object *, given->object_count);
    kept.object_count = 0;
    for (size_t i = 0; i < given->object_count; i++) {
        const Object *object = given->objects[i];
        if (object->external) {
            Entry id = {STR("id"), value_get(object->value, STR("id"))};
            if (object->address.is_data || object->deposed.len || object->tainted)
                continue;
            Object *reduced = arena_copy(arena, object, sizeof *object);
            reduced->value =
                value_object(arena, arena_copy(arena, &id, sizeof id), id.value != NULL);
            object = reduced;
        }
        kept.objects[kept.object_count++] = object;
    }
    return kept;
}
