/* Terraform's JSON state, version 4. The Catalog says which types are built in. */
#ifndef HCLRUN_STATE_TFSTATE_TFSTATE_H
#define HCLRUN_STATE_TFSTATE_TFSTATE_H

#include "base/json.h"
#include "schema/catalog.h"
#include "state/snapshot.h"

/* The version whose formats hclrun writes. */
#define TERRAFORM_VERSION "1.15.0"

/* Values have the state's sensitive marks. One of a built-in type has that type's schema. One of
 * any other type is typed as jsondecode would, and holds every attribute; it is `external` unless
 * hclrun wrote it as its own.
 *
 * NULL after an error. Its place is given as NAME:LINE:COLUMN in the text of the message, never as
 * a span, since the line that would be shown may hold secrets. */
const Snapshot *tfstate_parse(Arena *arena, const Catalog *catalog, const char *name, Str text,
                              Diags *diags);

/* The same, but nothing is external: what Terraform manages becomes hclrun's, with all that its
 * provider needs back. */
const Snapshot *tfstate_adopt(Arena *arena, const Catalog *catalog, const char *name, Str text,
                              Diags *diags);

/* What tfstate_parse reads back. Step records go where Terraform ignores them. `terraforms` is
 * empty, or a state that has been parsed; its resources of other types are copied as they stand. */
void tfstate_write(GString *out, const Catalog *catalog, const Snapshot *snapshot, Str terraforms);

/* An instance's key as a member, or nothing for KEY_NONE. */
void tfstate_write_key(JsonWriter *json, const char *name, InstanceKey key);

/* The source in a state's provider["SOURCE"], or empty. */
Str tfstate_provider_source(Str provider);

/* The catalog's type of that name, unless `provider` says that it is another provider's. */
const ResourceType *tfstate_built_in_type(const Catalog *catalog, Str name, bool is_data,
                                          Str provider);

/* file.c. Each reports a failure, which a missing file is. */

/* The text for tfstate_parse. */
bool tfstate_read_text(Arena *arena, const char *path, Str *text, Diags *diags);

/* Writes a file of mode 0600, which is replaced wholly or not at all. */
bool tfstate_save(const char *path, const Catalog *catalog, const Snapshot *snapshot, Diags *diags);

/* Whether the file starts as hclrun's own state does. */
bool state_file_detect(const char *path);

/* A state file, hclrun's or Terraform's; or only its root outputs. */
const Snapshot *state_file_read(Arena *arena, const Catalog *catalog, const char *path,
                                Diags *diags);
const Value *state_file_outputs(Arena *arena, const char *path, Diags *diags);

#endif
