/* The way into comm/: each job goes to the code for its kind of host. */
#ifndef HCLRUN_COMM_DISPATCH_H
#define HCLRUN_COMM_DISPATCH_H

#include "comm/job/job.h"

/* Whether `next` may follow `job` in a chain: both are for the same login. */
bool job_can_follow(const Job *job, const Job *next);

/* Whether both are also for the same user there. */
bool jobs_share_shell(const Job *a, const Job *b);

/* Starts a chain of one or more jobs. They take effect in order, but are sent without waiting for
 * each answer, so any of them may have run by the time the first reports. Each reports on its own
 * and in order; after one has failed, the rest end as COMM_SKIPPED, but those already sent share a
 * COMM_LOST or COMM_CANCELLED. No callback runs before this returns. The array is copied; a job and
 * all it points to must stay unchanged until its `done`. Chains for one host run side by side. */
void jobs_start(Runner *runner, Job *const *jobs, size_t count);

/* Ends the idle logins for whose "user@host:port" `is_needed` says no. */
void jobs_end_logins(Runner *runner, bool (*is_needed)(void *context, const char *login),
                     void *context);

#endif
