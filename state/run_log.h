/* Room for a log of runs in the state's store: texts under keys of the caller's choice. Opening a
 * state does not read them, and replacing its objects leaves them. */
#ifndef HCLRUN_STATE_RUN_LOG_H
#define HCLRUN_STATE_RUN_LOG_H

#include "state/state.h"

/* Both are UTF-8 with no NUL. */
typedef struct {
    Str key;
    Str body;
} RunLogEntry;

/* The next commit writes the entry, or deletes it if its body is empty. That alone does not raise
 * the serial, so it makes no saved plan stale. */
void run_log_put(State *state, RunLogEntry entry);

/* The committed entries whose keys start with `prefix`, in bytewise order. */
bool run_log_read(State *state, Arena *arena, Str prefix, RunLogEntry **entries, size_t *count,
                  Diags *diags);

#endif
