/* A whole state, detached from any store. */
#ifndef HCLRUN_STATE_SNAPSHOT_H
#define HCLRUN_STATE_SNAPSHOT_H

#include "state/state.h"

typedef struct {
    Str lineage;
    int64_t serial;
    const Value *outputs;   /* an object; the sensitive ones are marked */
    const Object **objects; /* in the order of state_objects */
    size_t object_count;

    /* Of one that is read from Terraform's JSON. */
    Str *external_sources; /* of the external objects' providers */
    size_t external_source_count;
    bool may_lack_marks; /* its writer left it to providers' schemas to say what is sensitive */
} Snapshot;

/* The state as it is now. */
const Snapshot *state_snapshot(const State *state, Arena *arena);

/* The current object at that address, or NULL. */
const Object *snapshot_find(const Snapshot *snapshot, const Address *address);

/* What hclrun records of a state that comes from elsewhere. Of what Terraform manages, that is only
 * the id: it says that the instance's steps have run. */
Snapshot snapshot_own_part(Arena *arena, const Snapshot *given);

/* Refuses `given`, read from `name`, unless the state is empty or is an earlier version of it. To
 * adopt, it may be the same version. */
bool snapshot_check_push(const Snapshot *given, const char *name, const Snapshot *current,
                         bool adopts, Diags *diags);

/* Replaces the objects and the outputs, from the next commit on. */
void state_replace(State *state, const Snapshot *content);

/* The same, and takes over the lineage and serial. */
void state_push(State *state, const Snapshot *given);

#endif
