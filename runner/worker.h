/* The runner for work that reports more than once, and whose workers have something in common. */
#ifndef HCLRUN_RUNNER_WORKER_H
#define HCLRUN_RUNNER_WORKER_H

#include "runner/runner.h"
#include "runner/thread.h"

typedef void RunnerTask(void *data);

/* From the main thread: runs `task` on a worker, as soon as one is free. */
void runner_submit(Runner *runner, RunnerTask *task, void *data);

/* From a worker: runs `task` in runner_dispatch, in order. It holds `size` bytes until then, and
 * unless that is 0, the worker first waits while too many are held. */
void runner_post(Runner *runner, RunnerTask *task, void *data, size_t size);

/* A worker's wait for a host. It starts zeroed, and must not move. */
typedef struct {
    Instant lends_at;
    enum {
        WAIT_OVER,
        WAIT_HOLDS_SLOT,
        WAIT_LENDS_SLOT,
    } stage;
} HostWait;

/* From a worker: its slot may be lent from `lends_at` on. Another call can bring that forward. */
void runner_begin_wait(Runner *runner, HostWait *wait, Instant lends_at);

/* Returns once the worker has a slot, or the run is cancelled. */
void runner_end_wait(Runner *runner, HostWait *wait);

/* Changes with each runner_begin_round. */
unsigned runner_round(const Runner *runner);

bool runner_is_cancelled(const Runner *runner);
int runner_cancel_fd(const Runner *runner);

/* What the workers have in common for as long as the runner lives, such as connections. */
typedef struct {
    void *(*open)(size_t max_workers);
    void (*wake)(void *shared);  /* after a cancel, for workers that wait inside it */
    void (*close)(void *shared); /* once the workers have ended */
} RunnerShare;

/* From the main thread. The first call opens it; a runner holds only one. */
void *runner_share(Runner *runner, const RunnerShare *share);

#endif
