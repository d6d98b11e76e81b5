/* What the commands that read or edit the state alone have in common. */
#ifndef HCLRUN_CLI_COMMANDS_STATE_COMMAND_H
#define HCLRUN_CLI_COMMANDS_STATE_COMMAND_H

#include "cli/workdir_flags.h"

extern const Option backup_options[]; /* -backup */

typedef bool StateAction(Invocation *call, State *state);

/* Opens the state, locked if there is an `operation`, for `action`. Returns the exit status. */
int state_command_run(Invocation *call, const char *operation, StateAction *action);

/* Saves the state as JSON where -backup says, before an edit that could not be undone otherwise. */
bool state_command_backup(Invocation *call, const State *state);

/* The objects within any of `patterns`, in order; with no pattern, all. A pattern that has none is
 * reported as `severity`. NULL after an error. */
const Object **state_command_select(Invocation *call, const State *state,
                                    const char *const *patterns, size_t pattern_count,
                                    Severity severity, size_t *count);

/* The current object at `address`. If there is none, NULL, which is reported if `required`. */
const Object *state_command_find(Invocation *call, const State *state, const char *address,
                                 bool required);

#endif
