/* Which store holds the state: what the backend block, the environment and the flags say. */
#ifndef HCLRUN_CLI_BACKEND_H
#define HCLRUN_CLI_BACKEND_H

#include "cli/command.h"
#include "config/config.h"
#include "engine/state/state.h"

/* Fills in where the state is, and how to lock it. False after an error. */
bool backend_choose(Invocation *call, const Config *config, StateOptions *options);

/* Where Terraform keeps this configuration's state, if that is a file. */
const char *backend_terraform_path(Invocation *call, const Config *config);

#endif
