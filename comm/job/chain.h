/* A chain of jobs, as the worker thread that runs it sees it. The head is the first job that has
 * not finished; whatever is reported is about the head. */
#ifndef HCLRUN_COMM_JOB_CHAIN_H
#define HCLRUN_COMM_JOB_CHAIN_H

#include "comm/job/job.h"
#include "runner/thread.h"

typedef struct Chain Chain;
typedef struct Pool Pool; /* the run's SSH logins, which a chain only hands on */

Chain *chain_new(Runner *runner, Pool *pool, Job *const *jobs, size_t count);
void chain_free(Chain *chain);

/* The job `ahead` places after the head, or NULL. A job that has finished may be gone. */
const Job *chain_job(const Chain *chain, size_t ahead);

/* The head's result so far. */
JobResult *chain_result(Chain *chain);

/* Reports the head's result and moves on. After a failure, no job is left. */
void chain_finish(Chain *chain);

/* The same after a failure that the first `count` jobs share, since all were under way. */
void chain_abandon(Chain *chain, size_t count);

/* Reports that the head has started, and starts its clock. A second call does nothing. */
void chain_start(Chain *chain);

/* Waits while the main thread is behind. */
void chain_output(Chain *chain, Stream stream, Str bytes);

/* Call it as often as is convenient. */
void chain_progress(Chain *chain, uint64_t done, uint64_t total);

void chain_retrying(Chain *chain, const char *reason);
void chain_connected(Chain *chain, const char *login);

/* The latest reason that chain_retrying has had since the last call, or NULL. Free it. */
char *chain_take_retry_reason(Chain *chain);

/* Sets the `host_key` of the head's result, and of those after it. */
void chain_set_host_key(Chain *chain, const char *host_key);

/* Records the head's exit code, and fails it unless the code is valid. Returns whether it is. */
bool chain_exited(Chain *chain, int exit_code);

/* False, with an error, once the run is cancelled or the head's time is up. A timeout of a job that
 * has begun is reported as COMM_LOST, unless it is known to have stopped. */
bool chain_may_go_on(Chain *chain, CommError *error);

enum {
    CATCH_UP_MS = 300 /* enough to read an answer that has reached this machine */
};

/* If the head has a timeout or a cancel for its error, sets that aside for `grace_ms`, in which to
 * stop the job or hear its result. Meanwhile all works as if there had been none. */
bool chain_begin_grace(Chain *chain, int64_t grace_ms);
void chain_end_grace(Chain *chain);
Instant chain_grace_deadline(const Chain *chain); /* NEVER outside one */

/* Notes that nothing of the head runs any more, so that a timeout is a plain failure. */
void chain_confirm_stop(Chain *chain);

/* Gives the head the error that was set aside, in place of any other. Returns false. */
bool chain_fail_interrupted(Chain *chain, bool has_stopped);

bool chain_has_started(const Chain *chain);
Runner *chain_runner(const Chain *chain);
Instant chain_deadline(const Chain *chain);
int chain_cancel_fd(const Chain *chain);
Pool *chain_pool(const Chain *chain);

#endif
