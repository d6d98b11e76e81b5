/* What the commands that read or edit the state alone have in common. */
#ifndef HCLRUN_CLI_COMMANDS_STATE_COMMAND_H
#define HCLRUN_CLI_COMMANDS_STATE_COMMAND_H

#include "cli/workdir_flags.h"
#include "state/select.h"

extern const Option backup_options[]; /* -backup */

typedef bool StateAction(Invocation *call, State *state);

/* Opens the state, locked if there is an `operation`, for `action`. Returns the exit status. */
int state_command_run(Invocation *call, const char *operation, StateAction *action);

/* Saves the state as JSON where -backup says, before an edit that could not be undone otherwise. */
bool state_command_backup(Invocation *call, const State *state);

/* False for a deposed object that follows another of its instance. */
bool state_command_starts_instance(const Object *const *objects, size_t index);

#endif
