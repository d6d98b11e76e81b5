/* Terraform's JSON state, version 4. */
#ifndef HCLRUN_ENGINE_STATE_TFSTATE_H
#define HCLRUN_ENGINE_STATE_TFSTATE_H

#include "engine/state/state.h"

/* A whole state, detached from any store. */
typedef struct {
    Str lineage;
    int64_t serial;
    const Value *outputs; /* an object; the sensitive ones are marked */
    /* In the order of state_objects. Values have the state's sensitive marks. One of a built-in
     * type has that type's schema. One of any other type is typed as jsondecode would, holds every
     * attribute, and has `external` set. */
    const Object **objects;
    size_t object_count;
} Snapshot;

/* Both report what is wrong and return NULL. Places are given as FILE:LINE:COLUMN in the text of
 * the message, never as a span, since the line that would be shown may hold secrets. A caller to
 * whom a missing file is no error checks for it first. */
const Snapshot *tfstate_read(Arena *arena, const char *path, Diags *diags);
const Snapshot *tfstate_parse(Arena *arena, const char *name, Str text, Diags *diags);

/* The current object at that address, or NULL. */
const Object *snapshot_find(const Snapshot *snapshot, const Address *address);

/* The root outputs of a state file, hclrun's or Terraform's, as in Snapshot. NULL after a failure,
 * which a missing file is. */
const Value *state_file_outputs(Arena *arena, const char *path, Diags *diags);

/* What tfstate_parse reads back. Step records go where Terraform ignores them. */
void tfstate_write(GString *out, const Snapshot *snapshot);

/* The state as it is now. */
const Snapshot *state_snapshot(const State *state, Arena *arena);

#endif
