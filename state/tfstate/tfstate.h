/* Terraform's JSON state, version 4. */
#ifndef HCLRUN_STATE_TFSTATE_TFSTATE_H
#define HCLRUN_STATE_TFSTATE_TFSTATE_H

#include "base/json.h"
#include "state/state.h"

/* The version whose formats hclrun writes. */
#define TERRAFORM_VERSION "1.15.0"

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

/* Whether the file starts as hclrun's own state does. */
bool state_file_detect(const char *path);

/* A state file, hclrun's or Terraform's; or only its root outputs. NULL after a failure, which a
 * missing file is. */
const Snapshot *state_file_read(Arena *arena, const char *path, Diags *diags);
const Value *state_file_outputs(Arena *arena, const char *path, Diags *diags);

/* What tfstate_parse reads back. Step records go where Terraform ignores them. */
void tfstate_write(GString *out, const Snapshot *snapshot);

/* The same as a file of mode 0600, which is replaced wholly or not at all. */
bool tfstate_save(const char *path, const Snapshot *snapshot, Diags *diags);

/* An instance's key as a member, or nothing for KEY_NONE. */
void tfstate_write_key(JsonWriter *json, const char *name, InstanceKey key);

/* The type's provider, as registry.terraform.io/hashicorp/local. */
Str tfstate_provider(Arena *arena, const Address *address);

/* What hclrun records of a state that comes from elsewhere. Of what Terraform manages, that is only
 * the id: it says that the instance's steps have run. */
Snapshot snapshot_own_part(Arena *arena, const Snapshot *given);

/* Replaces the objects and the outputs, from the next commit on. */
void state_replace(State *state, const Snapshot *content);

/* The state as it is now. */
const Snapshot *state_snapshot(const State *state, Arena *arena);

#endif
