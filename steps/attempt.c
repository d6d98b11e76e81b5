#include "steps/attempt.h"

#include "comm/dispatch.h"
#include "schema/arguments.h"
#include "steps/capture.h"
#include "steps/describe.h"

#include <inttypes.h>
#include <poll.h>

static void report(const Attempt *attempt, Event event)
{
    event.step = &attempt->shown;
    attempt->report(attempt, &event);
}

/* Text from comm/, which may quote a host or a path. */
static Str masked(const Attempt *attempt, const char *text)
{
    Secrets *secrets = attempt->step.secrets;
    GString *out = g_string_new(NULL);
    lines_clean(secrets, out, str_of(text));
    if (attempt->withheld)
        secrets_mask_short(secrets, out);
    return str_take(attempt->step.arena, out);
}

static Str first_line(Str text)
{
    Str line;
    return str_next(&text, '\n', &line) ? line : STR("");
}

static void notify(const Attempt *attempt, Str text)
{
    report(attempt, (Event){.kind = EVENT_STEP_NOTICE, .text = text});
}

static bool shows_output(const Attempt *attempt)
{
    return !attempt->withheld && !attempt->shown.sensitive;
}

static void announce(Attempt *attempt)
{
    if (attempt->announced)
        return;
    attempt->announced = true;
    report(attempt, (Event){.kind = EVENT_STEP_STARTED});

    Str announcement = attempt->announcement.len ? attempt->announcement
                                                 : step_announcement(&attempt->step, &attempt->job);
    if (announcement.len)
        notify(attempt, announcement);
    if (attempt->step.type->has_output && !shows_output(attempt))
        notify(attempt,
               attempt->shown.sensitive
                   ? STR("(output withheld: the step is sensitive)")
                   : STR("(output withheld: the step uses a secret that cannot be masked)"));
}

static void on_retrying(Job *job, const char *reason)
{
    const Attempt *attempt = job->context;
    notify(attempt, str_printf(attempt->step.arena, "Not connected yet, and trying again: %.*s",
                               STR_ARG(first_line(masked(attempt, reason)))));
}

static void on_connected(Job *job, const char *login)
{
    const Attempt *attempt = job->context;
    /* A login to the step's own host is named as the plan names it, with its secrets masked. */
    bool hidden = str_find(attempt->shown.host, STR(MASK)) != STR_NOT_FOUND;
    report(attempt, (Event){.kind = EVENT_STEP_CONNECTED,
                            .text = hidden ? attempt->shown.host : masked(attempt, login)});
}

static void on_started(Job *job)
{
    announce(job->context);
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, true);
}

static void keep_last_words(Attempt *attempt, Str line)
{
    GString **words = &attempt->last_words[attempt->line_count++ % LAST_WORDS];
    if (!*words) {
        *words = g_string_new(NULL);
        arena_defer(attempt->step.arena, free_buffer, *words);
    }
    str_append(g_string_truncate(*words, 0), line);
}

static void on_line(void *context, Str line)
{
    const AttemptStream *stream = context;
    if (stream->attempt->step.type->converges && str_trim(line).len)
        keep_last_words(stream->attempt, line);
    report(stream->attempt,
           (Event){.kind = EVENT_STEP_OUTPUT,
                   .text = line,
                   .is_stderr = stream == &stream->attempt->streams[STREAM_STDERR]});
}

static void on_output(Job *job, Stream which, Str bytes)
{
    Attempt *attempt = job->context;
    AttemptStream *stream = &attempt->streams[which];

    if (stream->captured) {
        attempt->overflowed |= bytes.len > MAX_CAPTURE - stream->captured->len;
        if (!attempt->overflowed)
            str_append(stream->captured, bytes);
    }
    if (shows_output(attempt))
        lines_feed(&stream->lines, bytes);
}

static void on_progress(Job *job, uint64_t done, uint64_t total)
{
    report(job->context,
           (Event){.kind = EVENT_STEP_TRANSFER, .bytes_done = done, .bytes_total = total});
}

static void on_hashed(void *context)
{
    Attempt *attempt = context;
    attempt->finished(attempt);
}

static void finish(Attempt *attempt)
{
    /* Only an upload is hashed in the background, and it has one source. */
    const Step *step = &attempt->step;
    if (step->source_count && step->sources[0].tree->pending)
        source_hash_await(step->sources[0].tree, on_hashed, attempt);
    else
        attempt->finished(attempt);
}

static void pause_before_retry(void *data, int cancel_fd)
{
    const Attempt *attempt = data;
    int64_t delay_ms = arguments_milliseconds(&attempt->step.arguments, "retry_delay", 0);
    int64_t deadline = g_get_monotonic_time() + delay_ms * 1000;

    for (int64_t left; (left = deadline - g_get_monotonic_time()) > 0;) {
        if (poll(&(struct pollfd){cancel_fd, POLLIN}, 1, (int)MIN(left / 1000 + 1, INT_MAX)) > 0)
            return;
    }
}

static void retry(void *data)
{
    Attempt *attempt = data;
    attempt->wants_new_look = attempt->step.type->converges && !*attempt->stopped;
    if (*attempt->stopped || attempt->wants_new_look)
        finish(attempt);
    else
        attempts_start(&attempt, 1, NULL);
}

bool attempt_outcome_is_unknown(const Attempt *attempt)
{
    CommErrorKind kind = attempt->result.error.kind;
    return attempt->result.began && (kind == COMM_LOST || kind == COMM_CANCELLED);
}

static bool deserves_retry(const Attempt *attempt)
{
    CommErrorKind kind = attempt->result.error.kind;
    if (kind == COMM_OK || kind == COMM_SKIPPED || kind == COMM_CANCELLED ||
        kind == COMM_HOST_KEY || kind == COMM_OTHER_MACHINE)
        return false;
    return attempt->attempts <= arguments_int(&attempt->step.arguments, "retries", 0) &&
           !*attempt->stopped && !attempt->overflowed &&
           !(attempt->runs_once && attempt_outcome_is_unknown(attempt));
}

static void keep_result(Attempt *attempt, const JobResult *result)
{
    CommError *error = &attempt->result.error;
    attempt->result = *result;
    attempt->result.host_key = NULL;
    attempt->has_begun |= result->began;
    if (result->placement != FOLDER_BY_NAME) /* another attempt must not ask again */
        attempt->job.transfer.placement = result->placement;
    if (result->host_key && error->kind != COMM_OTHER_MACHINE)
        attempt->host_key = str_copy(attempt->step.arena, str_of(result->host_key)).ptr;
    error->text = result->error.text ? (char *)masked(attempt, result->error.text).ptr : NULL;

    if (error->kind == COMM_OK && attempt->overflowed) {
        Str text = str_printf(attempt->step.arena,
                              "it ran, but wrote more than the %d MiB that capture keeps\n"
                              "Write the output to a file, and download that.",
                              MAX_CAPTURE >> 20);
        *error = (CommError){COMM_LOCAL, (char *)text.ptr};
    }
}

static void on_done(Job *job, const JobResult *result)
{
    Attempt *attempt = job->context;
    const Arguments *arguments = &attempt->step.arguments;

    for (size_t i = 0; i < G_N_ELEMENTS(attempt->streams); i++)
        lines_finish(&attempt->streams[i].lines);
    keep_result(attempt, result);
    if (attempt->result.error.kind == COMM_OK && attempt->confirm) {
        attempt->confirm(attempt);
        return;
    }
    if (!deserves_retry(attempt)) {
        finish(attempt);
        return;
    }
    announce(attempt);
    notify(attempt,
           str_printf(attempt->step.arena, "Attempt %" PRId64 " of %" PRId64 " failed: %.*s",
                      attempt->attempts, arguments_int(arguments, "retries", 0) + 1,
                      STR_ARG(first_line(str_of(attempt->result.error.text)))));
    runner_call(attempt->runner, pause_before_retry, retry, attempt);
}

void attempt_fail(Attempt *attempt, CommErrorKind kind, const char *text)
{
    on_done(&attempt->job,
            &(JobResult){.error = {kind, (char *)text}, .exit_code = -1, .entry = -1});
}

static const JobCallbacks callbacks = {
    .retrying = on_retrying,
    .connected = on_connected,
    .started = on_started,
    .output = on_output,
    .progress = on_progress,
    .done = on_done,
};

static void open_streams(Attempt *attempt)
{
    for (size_t i = 0; i < G_N_ELEMENTS(attempt->streams); i++) {
        AttemptStream *stream = &attempt->streams[i];
        *stream = (AttemptStream){attempt, {attempt->step.secrets, on_line, stream}};
        if (attempt->step.provisioner->captures) {
            stream->captured = g_string_new(NULL);
            arena_defer(attempt->step.arena, free_buffer, stream->captured);
        }
    }
}

bool attempt_prepare(Attempt *attempt, const Target *target, Diags *diags)
{
    const Step *step = &attempt->step;
    Arguments arguments = step_arguments_with_sources(step);

    attempt->shown = step_heading(step->arena, step);
    attempt->withheld = step_must_withhold(step);
    attempt->job = step_job(step, target);
    attempt->job.callbacks = &callbacks;
    attempt->job.context = attempt;
    open_streams(attempt);
    return step->type->converges ||
           step->type->prepare(step->arena, &arguments, &attempt->job, diags);
}

/* The steps of a chain are all sent at once, and it ends at the first failure. So none but the last
 * may be retried or allowed to fail, and none may be one that must not be repeated. */
bool attempt_can_lead(const Attempt *attempt)
{
    return attempt->step.type->may_pipeline && !attempt->runs_once &&
           !attempt->step.provisioner->continue_on_failure &&
           !arguments_int(&attempt->step.arguments, "retries", 0);
}

bool attempt_can_follow(const Attempt *attempt, const Attempt *next)
{
    return next->step.type->may_pipeline && !next->runs_once &&
           job_can_follow(&attempt->job, &next->job);
}

void attempts_start(Attempt *const *attempts, size_t count, const char *tag)
{
    g_autofree Job **jobs = g_new(Job *, count);
    for (size_t i = 0; i < count; i++) {
        Attempt *attempt = attempts[i];
        jobs[i] = &attempt->job;
        if (tag)
            g_strlcpy(attempt->job.tag, tag, sizeof attempt->job.tag);
        attempt->job.may_find_leftovers |= attempt->attempts > 0;
        attempt->job.is_retry = attempt->attempts > 0;
        attempt->attempts++;
        for (size_t j = 0; j < G_N_ELEMENTS(attempt->streams); j++) {
            if (attempt->streams[j].captured)
                g_string_truncate(attempt->streams[j].captured, 0);
        }
    }
    announce(attempts[0]);
    jobs_start(attempts[0]->runner, jobs, count);
}

const Value *attempt_captured(Arena *arena, const Attempt *attempt)
{
    const GString *out = attempt->streams[STREAM_STDOUT].captured;
    const GString *err = attempt->streams[STREAM_STDERR].captured;
    if (!out)
        return NULL;
    return capture_new(arena, &attempt->step, (Str){out->str, out->len}, (Str){err->str, err->len},
                       attempt->result.exit_code);
}

void attempt_report_success(Attempt *attempt)
{
    announce(attempt);
    report(attempt, (Event){.kind = EVENT_STEP_DONE});
}

/* The argument that holds the command or script that failed; or NULL. */
static const char *failed_argument(const Attempt *attempt, bool *is_text)
{
    const Step *step = &attempt->step;
    *is_text = false;
    if (!step->type->entry_argument || attempt->result.entry < 0)
        return NULL;
    return step->type->entry_argument(&step->arguments, is_text);
}

static Span failure_span(const Attempt *attempt)
{
    const Arguments *arguments = &attempt->step.arguments;
    bool is_text;
    const char *name = failed_argument(attempt, &is_text);
    return name ? arguments_item_span(arguments, name, (size_t)attempt->result.entry)
                : arguments->span;
}

/* Where the entries are computed, the place in the source does not say which one failed. */
static void show_failed_entry(const Attempt *attempt, Diag *diag)
{
    bool is_text;
    const char *name = failed_argument(attempt, &is_text);
    const Value *entries = is_text ? arguments_present(&attempt->step.arguments, name) : NULL;
    int entry = attempt->result.entry;
    if (!entries || (uint32_t)entry >= entries->length)
        return;

    const Value *command = entries->items[entry];
    g_autoptr(GString) text = g_string_new(NULL);
    step_show(&attempt->step, text, value_text(command),
              value_is_sensitive(entries) || value_is_sensitive(command));
    if (!strchr(text->str, '\n') &&
        str_find(span_text(diag->span), (Str){text->str, text->len}) == STR_NOT_FOUND)
        diag_value(diag, "entry %d is: %s", entry + 1, text->str);
}

Diag *attempt_report_failure(Attempt *attempt, FailureOutcome outcome, Diags *diags)
{
    const PlannedStep *shown = &attempt->shown;
    Arena *arena = attempt->step.arena;
    Str advice = str_of(attempt->result.error.text);
    Str cause = STR("");
    str_next(&advice, '\n', &cause);

    bool unknown = attempt_outcome_is_unknown(attempt);
    const char *verdict = unknown                                        ? ": outcome unknown"
                          : attempt->result.error.kind == COMM_CANCELLED ? " was cancelled"
                                                                         : " failed";
    Str label = shown->name.len ? str_printf(arena, "\"%.*s\"", STR_ARG(shown->name))
                                : str_printf(arena, "%" PRIu32, shown->number + 1);
    Diag *diag = diag_error(diags, failure_span(attempt), "Step %s%.*s (%s%.*s) of %.*s%s",
                            label.ptr, STR_ARG(shown->item), shown->ensures ? "ensure " : "",
                            STR_ARG(shown->type), STR_ARG(attempt->label), verdict);
    diag_detail(diag, "On %.*s: %.*s.%s%.*s",
                STR_ARG(shown->host.len ? shown->host : STR("this machine")), STR_ARG(cause),
                advice.len ? "\n" : "", STR_ARG(advice));
    if (attempt->attempts > 1)
        diag_value(diag, "it was tried %" PRId64 " times", attempt->attempts);
    show_failed_entry(attempt, diag);
    for (size_t i = attempt->line_count - MIN(attempt->line_count, LAST_WORDS);
         i < attempt->line_count; i++)
        diag_value(diag, "it said: %s", attempt->last_words[i % LAST_WORDS]->str);

    announce(attempt);
    report(attempt, (Event){.kind = EVENT_STEP_FAILED, .text = cause, .outcome = outcome});
    return diag;
}

void attempt_report_unprepared(Attempt *attempt, FailureOutcome outcome, const char *reason)
{
    attempt->shown = step_heading(attempt->step.arena, &attempt->step);
    report(attempt, (Event){.kind = EVENT_STEP_STARTED});
    report(attempt, (Event){.kind = EVENT_STEP_FAILED,
                            .text = first_line(masked(attempt, reason)),
                            .outcome = outcome});
}
