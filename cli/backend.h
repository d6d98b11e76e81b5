/* Which store holds the state: what the backend block, the environment and the flags say. */
#ifndef HCLRUN_CLI_BACKEND_H
#define HCLRUN_CLI_BACKEND_H

#include "cli/command.h"
#include "config/config.h"
#include "engine/state/state.h"

/* Loads the configuration for its backend block alone. Its mistakes are reported, and the result is
 * NULL, only if one of them may hide that block. */
const Config *backend_load(Invocation *call);

/* Fills in where the state is, unless `options` has a path or a workspace, and how to lock it.
 * False after an error. */
bool backend_choose(Invocation *call, const Config *config, StateOptions *options);

/* Refuses a shared state that is new while the local one has not been pushed to it. */
bool backend_check_moved(Invocation *call, const Config *config, const State *state);

/* Where Terraform keeps this configuration's state, if that is a file. */
const char *backend_terraform_path(Invocation *call, const Config *config);

#endif
