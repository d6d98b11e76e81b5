#include "engine/state/tfstate.h"

#include "engine/state/record.h"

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
