/* Which store holds the state: what the backend block, the environment and the flags say. */
#ifndef HCLRUN_CLI_BACKEND_H
#define HCLRUN_CLI_BACKEND_H

#include "cli/command.h"
#include "config/config.h"
#include "state/tfstate/tfstate.h"

/* Loads the configuration for its backend block alone. Its mistakes are reported, and the result is
 * NULL, only if one of them may hide that block. */
const Config *backend_load(Invocation *call);

/* Fills in where the state is, unless `options` has a path or a workspace, and how to lock it.
 * False after an error. */
bool backend_choose(Invocation *call, const Config *config, StateOptions *options);

/* For a `state` that is unused: refuses a shared one while the local one has not been pushed. */
bool backend_check_moved(Invocation *call, const Config *config, const State *state);

typedef struct {
    const char *name; /* for messages: a path, unless `in_database` */
    bool in_database;
    const Snapshot *snapshot; /* NULL if Terraform has none */
} TerraformState;

/* Reads what Terraform has recorded of this configuration: in the database of `state`, which was
 * opened with `options`, or else in a local file. False after an error. */
bool backend_read_terraform(Invocation *call, const Config *config, const StateOptions *options,
                            State *state, TerraformState *found);

/* For a state that is unused: refuses to make again what Terraform has made. */
bool backend_check_terraform(Invocation *call, const TerraformState *found);

#endif
