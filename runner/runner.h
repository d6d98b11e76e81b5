/* Runs whatever waits (hosts, processes, slow computation) away from the main thread. Only the
 * main thread calls these functions, and every callback runs on it, inside runner_dispatch. */
#ifndef HCLRUN_RUNNER_RUNNER_H
#define HCLRUN_RUNNER_RUNNER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Runner Runner;

/* Starts no thread, and touches no library, until there is work. */
Runner *runner_new(void);

/* Ends the workers, and closes what they shared. No work may be outstanding. */
void runner_free(Runner *runner);

/* Calls `work` on another thread, then `done`. `cancel_fd` becomes readable on runner_cancel. */
void runner_call(Runner *runner, void (*work)(void *data, int cancel_fd), void (*done)(void *data),
                 void *data);

/* Runs the callbacks that are due. If none is, first waits for one, for `timeout_ms`, or until
 * `wake_fd` (or -1) is readable. */
void runner_dispatch(Runner *runner, int timeout_ms, int wake_fd);

/* A worker that waits for a host lends its slot to other work, and needs one back to go on. Given
 * that `taken` of the `slots` are in use, lent or not, this lets such workers go on as far as there
 * is room. Returns how many slots are lent. Call it between dispatches for as long as anything
 * runs; or never, and no slot is lent. */
size_t runner_lend_slots(Runner *runner, size_t taken, size_t slots);

/* Starts a plan or an apply, in which hosts get a new chance to answer. */
void runner_begin_round(Runner *runner);

/* Ends all work, on the hosts too. Each piece still gets its last callback. */
void runner_cancel(Runner *runner);

#endif
