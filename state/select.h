/* Finding objects by the addresses that a user has typed. */
#ifndef HCLRUN_STATE_SELECT_H
#define HCLRUN_STATE_SELECT_H

#include "state/state.h"

/* The objects within any of `patterns`, in order; with no pattern, all. A pattern that has none is
 * reported as `severity`. NULL after an error. */
const Object **state_select(Arena *arena, const State *state, const char *const *patterns,
                            size_t pattern_count, Severity severity, size_t *count, Diags *diags);

/* The current object at `address`. If there is none, NULL, which is reported if `required`. */
const Object *state_select_one(Arena *arena, const State *state, const char *address, bool required,
                               Diags *diags);

#endif
