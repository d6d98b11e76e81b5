/* The state of a configuration: which store holds it, and what Terraform has recorded beside it. */
#ifndef HCLRUN_STATE_BACKEND_BACKEND_H
#define HCLRUN_STATE_BACKEND_BACKEND_H

#include "state/backend/rescue.h"
#include "state/backend/settings.h"
#include "state/snapshot.h"

typedef struct {
    const char *name; /* for messages: a path, unless `in_database` */
    bool in_database;
    const Snapshot *snapshot; /* NULL if Terraform has none */
} TerraformState;

/* Start with the first four set, and end with backend_close. It must not move once it is open.
 * Each function reports to `diags`, and returns false or NULL after an error. */
typedef struct {
    Arena *arena;
    Diags *diags;
    const Config *config;
    StateOptions options; /* opening fills in the place, unless `path` or `workspace` says */

    BackendSettings settings;
    State *state;
    State *other;             /* a second one that is open, or NULL */
    const char *place;        /* see backend_open */
    TerraformState terraform; /* with no name until it has been read */
    Rescue rescue;
} Backend;

/* Loads the configuration for its backend block alone. Its mistakes are reported, and the result is
 * NULL, only if one of them may hide that block. */
const Config *backend_load_config(Arena *arena, const LoadOptions *options, Diags *diags);

/* Sets `state`, and `place` to words that tell this store from the others that -backend-config
 * could choose, such as: schema "web". They hold no password, and are empty for hclrun.state. */
bool backend_open(Backend *backend);

/* Opens a second state file in the same way, unless `path` names the first. */
State *backend_open_other(Backend *backend, const char *path);

/* -state-out: the run goes on in a copy, which is written with the first commit. The original
 * stays locked. */
bool backend_redirect(Backend *backend, const char *path);

/* Also reports the results that a failed commit has kept from the store. */
void backend_close(Backend *backend);

/* ownership.c */

/* The type of a backend that may hold Terraform's state, and that this run cannot read; or empty.
 */
Str backend_hiding_terraform(const Backend *backend);

/* Whether resources of types that are not built in are Terraform's. They are hclrun's if its state
 * has any of its own, or if it can tell that Terraform does not manage the configuration. */
bool backend_leaves_to_terraform(Backend *backend, bool *leaves);

/* Records whose the providers' objects in `pushed` are from now on. */
void backend_note_owner(State *state, const Snapshot *pushed, bool adopts);

/* Refuses to create an instance that Terraform has made since hclrun took charge. */
bool backend_check_not_terraforms(Backend *backend, const Address *address);

/* For LoadOptions.recorded_providers. */
const Str *backend_recorded_providers(const Backend *backend, size_t *count);

/* terraform.c */

/* What Terraform has recorded: in the file `path`, or if that is NULL, where it keeps this
 * configuration's state. */
const TerraformState *backend_terraform(Backend *backend, const char *path);

/* Refuses to start a state of hclrun's own while another store has what the configuration made.
 * `path` is as in backend_terraform. */
bool backend_check_takeover(Backend *backend, const char *path);

/* Appends the state as Terraform's JSON, with the resources that Terraform manages, or refuses if
 * these cannot be had. `path` is as in backend_terraform. */
bool backend_pull(Backend *backend, const char *path, GString *out);

#endif
