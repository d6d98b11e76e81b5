/* The runner as comm/ itself uses it. */
#ifndef HCLRUN_RUNNER_WORKER_H
#define HCLRUN_RUNNER_WORKER_H

#include "comm/job/chain.h"

typedef void RunnerTask(void *data);

/* From the main thread: runs `task` on a worker, as soon as one is free. */
void runner_submit(Runner *runner, RunnerTask *task, void *data);

/* From a worker: runs `task` in runner_dispatch, in order. It holds `size` bytes until then, and
 * unless that is 0, the worker first waits while too many are held. */
void runner_post(Runner *runner, RunnerTask *task, void *data, size_t size);

bool runner_is_cancelled(const Runner *runner);
int runner_cancel_fd(const Runner *runner);
Pool *runner_pool(const Runner *runner);

#endif
