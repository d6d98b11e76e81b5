#include "comm/job/chain.h"

#include "runner/worker.h"

enum {
    PROGRESS_INTERVAL_MS = 200
};

struct Chain {
    Runner *runner;
    Pool *pool;
    Job **jobs;
    size_t count, head;
    char *host_key; /* of the machine that answered last, or NULL */

    /* Of the head. */
    JobResult result;
    bool has_started;
    Instant deadline, next_progress;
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
    runner_post(chain->runner, deliver, event,
                fields->kind == EVENT_OUTPUT ? sizeof *event + text.len : 0);
}

static void reset_head(Chain *chain)
{
    chain->result = (JobResult){.exit_code = -1, .entry = -1};
    chain->has_started = false;
    chain->deadline = NEVER;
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
    tell(chain, &(Event){EVENT_STARTED}, STR(""));
}

void chain_output(Chain *chain, Stream stream, Str bytes)
{
    if (bytes.len)
        tell(chain, &(Event){EVENT_OUTPUT, .stream = stream}, bytes);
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
    tell(chain, &(Event){EVENT_RETRYING}, str_of(reason));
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
    return chain->pool;
}
