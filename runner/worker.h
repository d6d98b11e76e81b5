/* The runner for work that reports more than once, and whose workers have something in common. */
#ifndef HCLRUN_RUNNER_WORKER_H
#define HCLRUN_RUNNER_WORKER_H

#include "runner/runner.h"

#include <stddef.h>

typedef void RunnerTask(void *data);

/* From the main thread: runs `task` on a worker, as soon as one is free. */
void runner_submit(Runner *runner, RunnerTask *task, void *data);

/* From a worker: runs `task` in runner_dispatch, in order. It holds `size` bytes until then, and
 * unless that is 0, the worker first waits while too many are held. */
void runner_post(Runner *runner, RunnerTask *task, void *data, size_t size);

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
