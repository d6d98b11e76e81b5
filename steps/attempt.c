#include "steps/attempt.h"

#include "plan/plan_file.h"
#include "steps/types/fields.h"
#include "steps/capture.h"
#include "steps/describe.h"
#include "steps/connection/target.h"
#include "value/print.h"

#include <inttypes.h>
#include <poll.h>

static void tell(const Flight *flight, Event event)
{
    Reporter *reporter = flight->step.steps->reporter;
    event.change = flight->model.change;
    event.action = flight->model.action;
    event.value = flight->model.value;
    event.step = &flight->shown;
    reporter->report(reporter, &event);
}

/* Text from comm/, which may quote a host or a path. */
static Str masked(const Flight *flight, const char *text)
{
    const Secrets *secrets = flight->step.steps->secrets;
    GString *out = g_string_new(NULL);
    lines_clean(secrets, out, str_of(text));
    if (flight->withheld)
        secrets_mask_short(secrets, out);
    return str_take(flight->step.arena, out);
}

static Str first_line(Str text)
{
    Str line;
    return str_next(&text, '\n', &line) ? line : STR("");
}

static void notify(const Flight *flight, Str text)
{
    tell(flight, (Event){.kind = EVENT_STEP_NOTICE, .text = text});
}

static bool shows_output(const Flight *flight)
{
    return !flight->withheld && !flight->shown.sensitive;
}

static void notify_of_command(const Flight *flight)
{
    const Step *step = &flight->step;
    const Value *interpreter = arguments_get(&step->arguments, "interpreter");
    const Value *command = arguments_get(&step->arguments, "command");
    g_autoptr(GString) text = g_string_new("Executing: [");
    g_autoptr(GString) word = g_string_new(NULL);

    for (const char *const *argument = flight->job.command.argv; *argument; argument++) {
        g_string_truncate(word, 0);
        step_show(step, word, str_of(*argument),
                  value_has_sensitive(argument[1] ? interpreter : command));
        print_quoted(text, (Str){word->str, word->len});
        g_string_append_c(text, argument[1] ? ' ' : ']');
    }
    notify(flight, (Str){text->str, text->len});
}

static void announce(Flight *flight)
{
    if (flight->announced)
        return;
    flight->announced = true;
    tell(flight, (Event){.kind = EVENT_STEP_STARTED});

    JobKind kind = flight->job.kind;
    if (kind == JOB_LOCAL && !field_bool(&flight->step.arguments, "quiet", false))
        notify_of_command(flight);
    if ((kind == JOB_LOCAL || kind == JOB_REMOTE) && !shows_output(flight))
        notify(flight,
               flight->shown.sensitive
                   ? STR("(output withheld: the step is sensitive)")
                   : STR("(output withheld: the step uses a secret that cannot be masked)"));
}

static void on_retrying(Job *job, const char *reason)
{
    const Flight *flight = job->context;
    notify(flight, str_printf(flight->step.arena, "Not connected yet, and trying again: %.*s",
                              STR_ARG(first_line(masked(flight, reason)))));
}

static void on_connected(Job *job, const char *login)
{
    const Flight *flight = job->context;
    /* A login to the step's own host is named as the plan names it, with its secrets masked. */
    bool hidden = str_find(flight->shown.host, STR(MASK)) != STR_NOT_FOUND;
    tell(flight, (Event){.kind = EVENT_STEP_CONNECTED,
                         .text = hidden ? flight->shown.host : masked(flight, login)});
}

static void on_started(Job *job)
{
    announce(job->context);
}

static void on_line(void *context, Str line)
{
    const FlightStream *stream = context;
    tell(stream->flight, (Event){.kind = EVENT_STEP_OUTPUT,
                                 .text = line,
                                 .is_stderr = stream == &stream->flight->streams[STREAM_STDERR]});
}

static void on_output(Job *job, Stream which, Str bytes)
{
    Flight *flight = job->context;
    FlightStream *stream = &flight->streams[which];

    if (stream->captured) {
        flight->overflowed |= bytes.len > MAX_CAPTURE - stream->captured->len;
        if (!flight->overflowed)
            str_append(stream->captured, bytes);
    }
    if (shows_output(flight))
        lines_feed(&stream->lines, bytes);
}

static void on_progress(Job *job, uint64_t done, uint64_t total)
{
    tell(job->context,
         (Event){.kind = EVENT_STEP_TRANSFER, .bytes_done = done, .bytes_total = total});
}

static void on_hashed(void *context)
{
    Flight *flight = context;
    flight->landed(flight);
}

static void land(Flight *flight)
{
    /* Only an upload is hashed in the background, and it has one source. */
    const Step *step = &flight->step;
    if (step->source_count && step->sources[0].tree->pending)
        sources_await(step->sources[0].tree, on_hashed, flight);
    else
        flight->landed(flight);
}

static void pause_before_retry(void *data, int cancel_fd)
{
    const Flight *flight = data;
    int64_t delay_ms = field_milliseconds(&flight->step.arguments, "retry_delay", 0);
    int64_t deadline = g_get_monotonic_time() + delay_ms * 1000;

    for (int64_t left; (left = deadline - g_get_monotonic_time()) > 0;) {
        if (poll(&(struct pollfd){cancel_fd, POLLIN}, 1, (int)MIN(left / 1000 + 1, INT_MAX)) > 0)
            return;
    }
}

static void retry(void *data)
{
    Flight *flight = data;
    if (flight->step.steps->stopped)
        land(flight);
    else
        flights_start(&flight, 1);
}

bool flight_outcome_is_unknown(const Flight *flight)
{
    CommErrorKind kind = flight->result.error.kind;
    return flight->result.began && (kind == COMM_LOST || kind == COMM_CANCELLED);
}

static bool deserves_retry(const Flight *flight)
{
    CommErrorKind kind = flight->result.error.kind;
    if (kind == COMM_OK || kind == COMM_SKIPPED || kind == COMM_CANCELLED || kind == COMM_HOST_KEY)
        return false;
    return flight->attempts <= field_int(&flight->step.arguments, "retries", 0) &&
           !flight->step.steps->stopped && !flight->overflowed &&
           !(flight->runs_once && flight_outcome_is_unknown(flight));
}

static void keep_result(Flight *flight, const JobResult *result)
{
    CommError *error = &flight->result.error;
    flight->result = *result;
    error->text = result->error.text ? (char *)masked(flight, result->error.text).ptr : NULL;

    if (error->kind == COMM_OK && flight->overflowed) {
        Str text = str_printf(flight->step.arena,
                              "it ran, but wrote more than the %d MiB that capture keeps\n"
                              "Write the output to a file, and download that.",
                              MAX_CAPTURE >> 20);
        *error = (CommError){COMM_LOCAL, (char *)text.ptr};
    }
}

static void on_done(Job *job, const JobResult *result)
{
    Flight *flight = job->context;
    const Arguments *arguments = &flight->step.arguments;

    for (size_t i = 0; i < G_N_ELEMENTS(flight->streams); i++)
        lines_finish(&flight->streams[i].lines);
    keep_result(flight, result);
    if (!deserves_retry(flight)) {
        land(flight);
        return;
    }
    announce(flight);
    notify(flight, str_printf(flight->step.arena, "Attempt %" PRId64 " of %" PRId64 " failed: %.*s",
                              flight->attempts, field_int(arguments, "retries", 0) + 1,
                              STR_ARG(first_line(str_of(flight->result.error.text)))));
    runner_call(flight->runner, pause_before_retry, retry, flight);
}

static const JobCallbacks callbacks = {
    .retrying = on_retrying,
    .connected = on_connected,
    .started = on_started,
    .output = on_output,
    .progress = on_progress,
    .done = on_done,
};

static void free_buffer(void *buffer)
{
    g_string_free(buffer, true);
}

static void open_streams(Flight *flight)
{
    for (size_t i = 0; i < G_N_ELEMENTS(flight->streams); i++) {
        FlightStream *stream = &flight->streams[i];
        *stream = (FlightStream){flight, {flight->step.steps->secrets, on_line, stream}};
        if (flight->step.provisioner->captures) {
            stream->captured = g_string_new(NULL);
            arena_defer(flight->step.arena, free_buffer, stream->captured);
        }
    }
}

bool flight_prepare(Flight *flight, Diags *diags)
{
    const Step *step = &flight->step;
    const Arguments *arguments = &step->arguments;
    bool is_remote = step->type->kind != JOB_LOCAL;

    flight->shown = step_heading(step->arena, step);
    flight->withheld = step_must_withhold(step);
    flight->job = (Job){
        .kind = step->type->kind,
        .target = is_remote ? &flight->target : NULL,
        .timeout_ms = field_milliseconds(arguments, "timeout", 0),
        .sudo = field_bool(arguments, "sudo", false),
        .sudo_password = field_text(step->arena, arguments, "sudo_password"),
        .callbacks = &callbacks,
        .context = flight,
    };
    open_streams(flight);
    if (!step->type->prepare(step->arena, arguments, &flight->job, diags))
        return false;
    flight->job.transfer.omitted = step->steps->own_files;
    flight->job.transfer.omitted_opening = PLAN_MAGIC;
    return !is_remote ||
           route_target(step->steps, step->arena, &step->connection, &flight->target, diags);
}

/* An upload changes nothing here that a later step's arguments could depend on. But all of a chain
 * is in flight at once, and it ends at the first failure. */
bool flight_can_lead(const Flight *flight)
{
    return flight->job.kind == JOB_UPLOAD && !flight->runs_once &&
           !flight->step.provisioner->continue_on_failure &&
           !field_int(&flight->step.arguments, "retries", 0);
}

bool flight_can_follow(const Flight *flight, const Flight *next)
{
    return next->job.kind == JOB_UPLOAD && !next->runs_once &&
           job_can_follow(&flight->job, &next->job);
}

/* The same for all steps of an instance, in every run. The state has a lineage by now. */
static void set_tag(Flight *flight)
{
    Str lineage = state_lineage(flight->step.steps->options.state);
    Str instance = str_printf(flight->step.arena, "%.*s %.*s", STR_ARG(lineage),
                              STR_ARG(flight->model.change->text));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, instance.ptr, -1);
    g_strlcpy(flight->job.tag, digest, sizeof flight->job.tag);
}

void flights_start(Flight *const *flights, size_t count)
{
    g_autofree Job **jobs = g_new(Job *, count);
    for (size_t i = 0; i < count; i++) {
        Flight *flight = flights[i];
        jobs[i] = &flight->job;
        set_tag(flight);
        flight->job.may_find_leftovers |= flight->attempts > 0;
        flight->attempts++;
        for (size_t j = 0; j < G_N_ELEMENTS(flight->streams); j++) {
            if (flight->streams[j].captured)
                g_string_truncate(flight->streams[j].captured, 0);
        }
    }
    announce(flights[0]);
    runner_start(flights[0]->runner, jobs, count);
}

const Value *flight_captured(const Flight *flight)
{
    const GString *out = flight->streams[STREAM_STDOUT].captured;
    const GString *err = flight->streams[STREAM_STDERR].captured;
    if (!out)
        return NULL;
    return capture_new(flight->step.steps->options.arena, &flight->step, (Str){out->str, out->len},
                       (Str){err->str, err->len}, flight->result.exit_code);
}

void flight_report_success(Flight *flight)
{
    announce(flight);
    tell(flight, (Event){.kind = EVENT_STEP_DONE});
}

static Span failure_span(const Flight *flight)
{
    const Arguments *arguments = &flight->step.arguments;
    int entry = flight->result.entry;
    if (flight->job.kind != JOB_REMOTE || entry < 0)
        return arguments->span;

    const char *name = field_value(arguments, "inline")    ? "inline"
                       : field_value(arguments, "scripts") ? "scripts"
                                                           : "script";
    return field_item_span(arguments, name, (size_t)entry);
}

/* Where the entries are computed, the place in the source does not say which one failed. */
static void show_failed_entry(const Flight *flight, Diag *diag)
{
    const Value *entries = field_value(&flight->step.arguments, "inline");
    int entry = flight->result.entry;
    if (!entries || entry < 0 || (uint32_t)entry >= entries->length)
        return;

    const Value *command = entries->items[entry];
    g_autoptr(GString) text = g_string_new(NULL);
    step_show(&flight->step, text, value_text(command),
              value_is_sensitive(entries) || value_is_sensitive(command));
    if (!strchr(text->str, '\n') &&
        str_find(span_text(diag->span), (Str){text->str, text->len}) == STR_NOT_FOUND)
        diag_value(diag, "entry %d is: %s", entry + 1, text->str);
}

void flight_report_failure(Flight *flight, Sequel sequel, Diags *diags)
{
    const PlannedStep *shown = &flight->shown;
    Arena *arena = flight->step.arena;
    Str advice = str_of(flight->result.error.text);
    Str cause = STR("");
    str_next(&advice, '\n', &cause);

    bool unknown = flight_outcome_is_unknown(flight);
    const char *verdict = unknown                                       ? ": outcome unknown"
                          : flight->result.error.kind == COMM_CANCELLED ? " was cancelled"
                                                                        : " failed";
    Str label = shown->name.len ? str_printf(arena, "\"%.*s\"", STR_ARG(shown->name))
                                : str_printf(arena, "%" PRIu32, shown->number + 1);
    Diag *diag = diag_error(diags, failure_span(flight), "Step %s (%.*s) of %.*s%s", label.ptr,
                            STR_ARG(shown->type), STR_ARG(flight->model.change->text), verdict);
    diag_detail(diag, "On %.*s: %.*s.%s%.*s",
                STR_ARG(shown->host.len ? shown->host : STR("this machine")), STR_ARG(cause),
                advice.len ? "\n" : "", STR_ARG(advice));
    if (flight->attempts > 1)
        diag_value(diag, "it was tried %" PRId64 " times", flight->attempts);
    show_failed_entry(flight, diag);

    announce(flight);
    tell(flight, (Event){.kind = EVENT_STEP_FAILED, .text = cause, .sequel = sequel});
}

void flight_report_unprepared(Flight *flight, Sequel sequel, const char *reason)
{
    flight->shown = step_heading(flight->step.arena, &flight->step);
    tell(flight, (Event){.kind = EVENT_STEP_STARTED});
    tell(flight, (Event){.kind = EVENT_STEP_FAILED,
                         .text = first_line(masked(flight, reason)),
                         .sequel = sequel});
}
