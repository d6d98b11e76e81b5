#include "comm/job/chain.h"

#include "runner/worker.h"

enum {
    PROGRESS_INTERVAL_MS = 200,
    /* Output that a job may post without waiting, so that a quiet one is not held up by others. */
    OUTPUT_ALLOWANCE = 64 << 10,
};

struct Chain {
    Runner *runner;
    Pool *pool;
    Job **jobs;
    size_t count, head;
    char *host_key; /* of the machine that answered last, or NULL */
    char *retry_reason;

    /* Of the head. */
    JobResult result;
    bool has_started, has_stopped, has_caught_up;
    Deadline deadline;
    Instant next_progress;
    size_t output_size;

    CommErrorKind interruption; /* what is set aside until `grace` ends, or COMM_OK */
    Deadline grace;
};

typedef enum {
    EVENT_RETRYING,
    EVENT_CONNECTED,
    EVENT_STARTED,
    EVENT_OUTPUT,
    EVENT_PROGRESS,
    EVENT_DONE,
} EventKind;

/* One callback on its way to the main thread. */
typedef struct {
    EventKind kind;
    Job *job;
    Stream stream;
    uint64_t done, total;
    JobResult result;
    size_t length;
    char text[];
} Event;

static void deliver(void *data)
{
    Event *event = data;
    Job *job = event->job;
    const JobCallbacks *on = job->callbacks;

    switch (event->kind) {
    case EVENT_RETRYING:
        if (on->retrying)
            on->retrying(job, event->text);
        break;
    case EVENT_CONNECTED:
        if (on->connected)
            on->connected(job, event->text);
        break;
    case EVENT_STARTED:
        if (on->started)
            on->started(job);
        break;
    case EVENT_OUTPUT:
        if (on->output)
            on->output(job, event->stream, (Str){event->text, event->length});
        break;
    case EVENT_PROGRESS:
        if (on->progress)
            on->progress(job, event->done, event->total);
        break;
    case EVENT_DONE:
        event->result.host_key = event->length ? event->text : NULL;
        on->done(job, &event->result);
        comm_error_clear(&event->result.error);
        break;
    }
    g_free(event);
}

static void tell(Chain *chain, const Event *fields, Str text)
{
    Event *event = g_malloc(sizeof *event + text.len + 1);

    *event = *fields;
    event->job = chain->jobs[chain->head];
    event->length = text.len;
    memcpy(event->text, text.ptr, text.len);
    event->text[text.len] = '\0';

    size_t size = fields->kind == EVENT_OUTPUT ? sizeof *event + text.len : 0;
    chain->output_size += size;
    runner_post(chain->runner, deliver, event, chain->output_size > OUTPUT_ALLOWANCE ? size : 0);
}

static void reset_head(Chain *chain)
{
    chain->result = (JobResult){.exit_code = -1, .entry = -1};
    chain->has_started = chain->has_stopped = chain->has_caught_up = false;
    chain->deadline = deadline_after(0);
    chain->output_size = 0;
}

Chain *chain_new(Runner *runner, Pool *pool, Job *const *jobs, size_t count)
{
    Chain *chain = g_new0(Chain, 1);

    chain->runner = runner;
    chain->pool = pool;
    chain->jobs = g_memdup2(jobs, count * sizeof *jobs);
    chain->count = count;
    reset_head(chain);
    return chain;
}

void chain_free(Chain *chain)
{
    g_free(chain->host_key);
    g_free(chain->retry_reason);
    g_free(chain->jobs);
    g_free(chain);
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
    tell(chain, &(Event){EVENT_DONE, .result = chain->result},
         str_of(chain->host_key ? chain->host_key : ""));
    chain->head++;
    reset_head(chain);
}

/* A download changes only this machine, and so has stopped when its worker has. */
static bool may_still_run(const Chain *chain)
{
    return chain->result.error.kind == COMM_TIMEOUT && chain->result.began && !chain->has_stopped &&
           chain_job(chain, 0)->kind != JOB_DOWNLOAD;
}

void chain_finish(Chain *chain)
{
    bool failed = chain->result.error.kind != COMM_OK;

    if (may_still_run(chain)) {
        comm_error_clear(&chain->result.error);
        comm_fail(&chain->result.error, COMM_LOST,
                  "it timed out after %gs, and the host did not confirm its end: outcome unknown",
                  (double)chain_job(chain, 0)->timeout_ms / 1000);
    }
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
    chain->deadline = deadline_after(timeout_ms);
    chain->next_progress = instant_now() + PROGRESS_INTERVAL_MS;
    tell(chain, &(Event){EVENT_STARTED}, STR(""));
}

void chain_output(Chain *chain, Stream stream, Str bytes)
{
    Instant since = instant_now();

    if (bytes.len)
        tell(chain, &(Event){EVENT_OUTPUT, .stream = stream}, bytes);
    deadline_excuse_wait(chain->interruption ? &chain->grace : &chain->deadline, since);
}

void chain_progress(Chain *chain, uint64_t done, uint64_t total)
{
    if (instant_now() < chain->next_progress)
        return;
    chain->next_progress = instant_now() + PROGRESS_INTERVAL_MS;
    tell(chain, &(Event){EVENT_PROGRESS, .done = done, .total = total}, STR(""));
}

void chain_retrying(Chain *chain, const char *reason)
{
    g_free(chain->retry_reason);
    chain->retry_reason = g_strdup(reason);
    tell(chain, &(Event){EVENT_RETRYING}, str_of(reason));
}

char *chain_take_retry_reason(Chain *chain)
{
    return g_steal_pointer(&chain->retry_reason);
}

void chain_connected(Chain *chain, const char *login)
{
    tell(chain, &(Event){EVENT_CONNECTED}, str_of(login));
}

void chain_set_host_key(Chain *chain, const char *host_key)
{
    g_free(chain->host_key);
    chain->host_key = g_strdup(host_key);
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

static bool fail_as(const Chain *chain, CommErrorKind kind, CommError *error)
{
    return kind == COMM_CANCELLED ? comm_fail_cancelled(error)
                                  : comm_fail_timeout(error, chain_job(chain, 0)->timeout_ms);
}

bool chain_may_go_on(Chain *chain, CommError *error)
{
    Instant now = instant_now();

    if (chain->interruption)
        return now < chain->grace.at || fail_as(chain, chain->interruption, error);
    if (runner_is_cancelled(chain->runner))
        return fail_as(chain, COMM_CANCELLED, error);
    /* To be this late, hclrun was suspended, and the result may be waiting in the socket. */
    if (now - CATCH_UP_MS > chain->deadline.at && !chain->has_caught_up) {
        chain->has_caught_up = true;
        chain->deadline.at = now + CATCH_UP_MS;
    }
    return now < chain->deadline.at || fail_as(chain, COMM_TIMEOUT, error);
}

bool chain_begin_grace(Chain *chain, int64_t grace_ms)
{
    CommErrorKind kind = chain->result.error.kind;

    if (chain->interruption || (kind != COMM_TIMEOUT && kind != COMM_CANCELLED))
        return false;
    chain->interruption = kind;
    chain->grace = deadline_after(grace_ms);
    comm_error_clear(&chain->result.error);
    return true;
}

void chain_end_grace(Chain *chain)
{
    chain->interruption = COMM_OK;
}

Instant chain_grace_deadline(const Chain *chain)
{
    return chain->interruption ? chain->grace.at : NEVER;
}

void chain_confirm_stop(Chain *chain)
{
    chain->has_stopped = true;
}

bool chain_fail_interrupted(Chain *chain, bool has_stopped)
{
    chain->has_stopped = has_stopped;
    comm_error_clear(&chain->result.error);
    return fail_as(chain, chain->interruption, &chain->result.error);
}

bool chain_has_started(const Chain *chain)
{
    return chain->has_started;
}

Runner *chain_runner(const Chain *chain)
{
    return chain->runner;
}

Instant chain_deadline(const Chain *chain)
{
    return chain->interruption ? chain->grace.at : chain->deadline.at;
}

int chain_cancel_fd(const Chain *chain)
{
    return chain->interruption ? -1 : runner_cancel_fd(chain->runner);
}

Pool *chain_pool(const Chain *chain)
{
    return chain->pool;
}
