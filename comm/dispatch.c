#include "comm/dispatch.h"

#include "comm/job/gates.h"
#include "comm/local/process.h"
#include "comm/posix/posix.h"
#include "comm/ssh/pool.h"
#include "comm/windows/windows.h"
#include "runner/worker.h"

static void pass_output(void *chain, Stream stream, Str bytes)
{
    chain_output(chain, stream, bytes);
}

static void run_local(Chain *chain)
{
    const Job *job = chain_job(chain, 0);
    JobResult *result = chain_result(chain);
    int cancel_fd = chain_cancel_fd(chain), exit_code = -1;
    Process process = {
        .argv = job->command.argv,
        .working_dir = job->command.working_dir,
        .environment = job->command.environment,
        .environment_count = job->command.environment_count,
        .timeout_ms = job->timeout_ms,
        .cancel_fd = &cancel_fd,
    };

    chain_start(chain);
    if (process_run(&process, pass_output, chain, &exit_code, &result->error))
        chain_exited(chain, exit_code);
    chain_confirm_stop(chain);
    result->began = result->error.kind != COMM_LOCAL;
}

static void run_chain(Chain *chain)
{
    for (const Job *job; (job = chain_job(chain, 0));) {
        if (!chain_may_go_on(chain, &chain_result(chain)->error)) {
            chain_finish(chain);
        } else if (job->kind == JOB_LOCAL) {
            run_local(chain);
            chain_finish(chain);
        } else if (job->target->platform == PLATFORM_WINDOWS &&
                   (job->kind == JOB_CALL || job->command.reboots)) {
            comm_fail(&chain_result(chain)->error, COMM_PLATFORM,
                      "this needs a Unix shell, and the host runs Windows");
            chain_finish(chain);
        } else if (job->target->platform == PLATFORM_WINDOWS) {
            windows_run(chain);
            chain_finish(chain);
        } else if (job->command.reboots) {
            posix_reboot(chain);
        } else {
            posix_run(chain);
        }
    }
    chain_free(chain);
}

/* A chain's machine is checked once, for its first job. Whatever passes must suit `next` too. */
static bool expects_same_machine(const Hop *hop, const Hop *next)
{
    for (size_t i = 0; i < hop->machine_key_count; i++)
        if (!hop_expects_key(next, hop->machine_keys[i]))
            return false;
    return hop->machine_key_count > 0 || next->machine_key_count == 0;
}

bool job_can_follow(const Job *job, const Job *next)
{
    if (job->kind == JOB_LOCAL || next->kind == JOB_LOCAL)
        return false;
    return job->target->platform == next->target->platform &&
           job->target->forward_agent == next->target->forward_agent &&
           hop_equal(&job->target->hop, &next->target->hop) &&
           expects_same_machine(&job->target->hop, &next->target->hop);
}

bool jobs_share_shell(const Job *a, const Job *b)
{
    g_autofree char *first = shell_kind(a), *second = shell_kind(b);

    return strcmp(first, second) == 0 && job_can_follow(a, b);
}

/* What all chains of a runner share. */
typedef struct {
    Pool *pool;
    Gates *gates;
} Hosts;

static void *open_hosts(size_t max_workers)
{
    return g_memdup2(&(Hosts){.pool = pool_new(max_workers), .gates = gates_new()}, sizeof(Hosts));
}

static void wake_hosts(void *hosts)
{
    pool_wake(((Hosts *)hosts)->pool);
}

static void close_hosts(void *data)
{
    g_autofree Hosts *hosts = data;
    pool_free(hosts->pool);
    gates_free(hosts->gates);
}

static const Hosts *hosts_of(Runner *runner)
{
    static const RunnerShare share = {.open = open_hosts, .wake = wake_hosts, .close = close_hosts};

    return runner_share(runner, &share);
}

void jobs_end_logins(Runner *runner, bool (*is_needed)(void *context, const char *login),
                     void *context)
{
    pool_end_logins(hosts_of(runner)->pool, is_needed, context);
}

void jobs_start(Runner *runner, Job *const *jobs, size_t count)
{
    const Hosts *hosts = hosts_of(runner);

    gates_submit(hosts->gates, runner, chain_new(runner, hosts->pool, jobs, count), run_chain);
}
