#include "comm/local/process.h"
#include "comm/posix/posix.h"
#include "comm/windows/windows.h"
#include "runner/worker.h"

enum {
    PROGRESS_INTERVAL_MS = 200
};

struct Chain {
    Runner *runner;
    Job **jobs;
    size_t count, head;

    /* Of the head. */
    JobResult result;
    bool has_started;
    Instant deadline, next_progress;
};

typedef enum {
    NEWS_RETRYING,
    NEWS_CONNECTED,
    NEWS_STARTED,
    NEWS_OUTPUT,
    NEWS_PROGRESS,
    NEWS_DONE,
} NewsKind;

/* One callback on its way to the main thread. */
typedef struct {
    NewsKind kind;
    Job *job;
    Stream stream;
    uint64_t done, total;
    JobResult result;
    size_t length;
    char text[];
} News;

static void deliver(void *data)
{
    News *news = data;
    Job *job = news->job;
    const JobCallbacks *on = job->callbacks;

    switch (news->kind) {
    case NEWS_RETRYING:
        if (on->retrying)
            on->retrying(job, news->text);
        break;
    case NEWS_CONNECTED:
        if (on->connected)
            on->connected(job, news->text);
        break;
    case NEWS_STARTED:
        if (on->started)
            on->started(job);
        break;
    case NEWS_OUTPUT:
        if (on->output)
            on->output(job, news->stream, (Str){news->text, news->length});
        break;
    case NEWS_PROGRESS:
        if (on->progress)
            on->progress(job, news->done, news->total);
        break;
    case NEWS_DONE:
        on->done(job, &news->result);
        comm_error_clear(&news->result.error);
        break;
    }
    g_free(news);
}

static void tell(Chain *chain, const News *fields, Str text)
{
    News *news = g_malloc(sizeof *news + text.len + 1);

    *news = *fields;
    news->job = chain->jobs[chain->head];
    news->length = text.len;
    memcpy(news->text, text.ptr, text.len);
    news->text[text.len] = '\0';
    runner_post(chain->runner, deliver, news,
                fields->kind == NEWS_OUTPUT ? sizeof *news + text.len : 0);
}

static void reset_head(Chain *chain)
{
    chain->result = (JobResult){.exit_code = -1, .entry = -1};
    chain->has_started = false;
    chain->deadline = NEVER;
}

const Job *chain_job(const Chain *chain, size_t ahead)
{
    return ahead < chain->count - chain->head ? chain->jobs[chain->head + ahead] : NULL;
}

JobResult *chain_result(Chain *chain)
{
    return &chain->result;
}

static void advance(Chain *chain)
{
    tell(chain, &(News){NEWS_DONE, .result = chain->result}, STR(""));
    chain->head++;
    reset_head(chain);
}

void chain_finish(Chain *chain)
{
    bool failed = chain->result.error.kind != COMM_OK;

    if (!failed)
        chain->result.entry = -1;
    advance(chain);
    while (failed && chain_job(chain, 0)) {
        comm_fail(&chain->result.error, COMM_SKIPPED, "an earlier step failed");
        advance(chain);
    }
}

void chain_abandon(Chain *chain, size_t count)
{
    CommError cause = {chain->result.error.kind, g_strdup(chain->result.error.text)};

    for (size_t i = 1; i < count; i++) {
        advance(chain);
        chain->result.began = true;
        comm_fail(&chain->result.error, cause.kind, "%s", cause.text);
    }
    comm_error_clear(&cause);
    chain_finish(chain);
}

void chain_start(Chain *chain)
{
    int64_t timeout_ms = chain_job(chain, 0)->timeout_ms;

    if (chain->has_started)
        return;
    chain->has_started = true;
    chain->deadline = timeout_ms ? instant_now() + timeout_ms : NEVER;
    chain->next_progress = instant_now() + PROGRESS_INTERVAL_MS;
    tell(chain, &(News){NEWS_STARTED}, STR(""));
}

void chain_output(Chain *chain, Stream stream, Str bytes)
{
    if (bytes.len)
        tell(chain, &(News){NEWS_OUTPUT, .stream = stream}, bytes);
}

void chain_progress(Chain *chain, uint64_t done, uint64_t total)
{
    if (instant_now() < chain->next_progress)
        return;
    chain->next_progress = instant_now() + PROGRESS_INTERVAL_MS;
    tell(chain, &(News){NEWS_PROGRESS, .done = done, .total = total}, STR(""));
}

void chain_retrying(Chain *chain, const char *reason)
{
    tell(chain, &(News){NEWS_RETRYING}, str_of(reason));
}

void chain_connected(Chain *chain, const char *login)
{
    tell(chain, &(News){NEWS_CONNECTED}, str_of(login));
}

bool chain_exited(Chain *chain, int exit_code)
{
    const JobCommand *command = &chain_job(chain, 0)->command;
    bool is_valid = command->valid_exit_code_count == 0 && exit_code == 0;

    for (size_t i = 0; i < command->valid_exit_code_count; i++)
        is_valid |= command->valid_exit_codes[i] == exit_code;
    chain->result.exit_code = exit_code;
    return is_valid || comm_fail(&chain->result.error, COMM_EXIT,
                                 "the command exited with status %d", exit_code);
}

bool chain_may_go_on(const Chain *chain, CommError *error)
{
    if (runner_is_cancelled(chain->runner))
        return comm_fail_cancelled(error);
    if (instant_now() >= chain->deadline)
        return comm_fail_timeout(error, chain_job(chain, 0)->timeout_ms);
    return true;
}

Instant chain_deadline(const Chain *chain)
{
    return chain->deadline;
}

int chain_cancel_fd(const Chain *chain)
{
    return runner_cancel_fd(chain->runner);
}

Pool *chain_pool(const Chain *chain)
{
    return runner_pool(chain->runner);
}

static void pass_output(void *chain, Stream stream, Str bytes)
{
    chain_output(chain, stream, bytes);
}

static void run_local(Chain *chain)
{
    const Job *job = chain_job(chain, 0);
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
    if (process_run(&process, pass_output, chain, &exit_code, &chain->result.error))
        chain_exited(chain, exit_code);
    chain->result.began = chain->result.error.kind != COMM_LOCAL;
}

static void run_chain(void *data)
{
    Chain *chain = data;

    for (const Job *job; (job = chain_job(chain, 0));) {
        if (!chain_may_go_on(chain, &chain->result.error)) {
            chain_finish(chain);
        } else if (job->kind == JOB_LOCAL) {
            run_local(chain);
            chain_finish(chain);
        } else if (job->target->platform == PLATFORM_WINDOWS) {
            windows_run(chain);
            chain_finish(chain);
        } else {
            posix_run(chain);
        }
    }
    g_free(chain->jobs);
    g_free(chain);
}

bool job_can_follow(const Job *job, const Job *next)
{
    if (job->kind == JOB_LOCAL || next->kind == JOB_LOCAL)
        return false;
    return job->target->platform == next->target->platform &&
           job->target->forward_agent == next->target->forward_agent &&
           hop_equal(&job->target->hop, &next->target->hop);
}

void runner_start(Runner *runner, Job *const *jobs, size_t count)
{
    Chain *chain = g_new0(Chain, 1);

    chain->runner = runner;
    chain->jobs = g_memdup2(jobs, count * sizeof *jobs);
    chain->count = count;
    reset_head(chain);
    runner_submit(runner, run_chain, chain);
}
