#include "comm/posix/shell.h"

enum {
    MAX_COMPLAINT = 2000,
    MAX_REPORT_LENGTH = 100,
    /* A background job that floods stdout can keep the report on stderr from ever being sent. */
    MAX_HELD_BYTES = 4 << 20,
    LINGER_MS = 200,    /* enough for a `tee` to write the end of a script's output */
    CLEAN_UP_MS = 4000, /* for the host to remove what is unfinished */
};

char *shell_kind(const Job *job)
{
    bool has_pty = job->kind == JOB_REMOTE && job->command.pty;

    return g_strconcat(has_pty ? "pty " : "", job->sudo ? "sudo " : "sh",
                       job->sudo_user ? job->sudo_user : "", "\n",
                       job->sudo ? job->sudo_password : NULL, NULL);
}

char *shell_parked_kind(const Shell *shell, bool is_used)
{
    return g_strconcat(is_used ? "used " : "new ", shell->kind, NULL);
}

/* A process that a command has detached, as setsid and timeout do, may write to its shell at any
 * time after. That must not reach output which is data. */
bool shell_must_be_unused(const Job *job)
{
    return job->kind == JOB_DOWNLOAD || job->command.is_captured ||
           (job->kind == JOB_CALL && job->call.kind == CALL_ASKS);
}

static bool may_get_stray_output(const Shell *shell, const Job *job)
{
    return channel_is_used(shell->channel) && shell_must_be_unused(job);
}

bool shell_suits(const Shell *shell, const Job *job)
{
    if (!shell->kind)
        return true;

    char *kind = shell_kind(job);
    bool suits =
        !shell->is_spent && strcmp(kind, shell->kind) == 0 && !may_get_stray_output(shell, job);
    g_free(kind);
    return suits;
}

/* After a timeout or a cancel it first hears of the jobs that were sent. */
static bool may_send(Shell *shell)
{
    Report report;

    if (!shell->is_stopping && chain_may_go_on(shell->chain, shell_error(shell)))
        return true;
    if (shell->is_stopping || shell_begin_stop(shell)) {
        while (shell_await(shell, NULL, &report))
            continue;
    }
    return false;
}

bool shell_begin_job(Shell *shell, const Job *job)
{
    if (!shell->kind) {
        shell->kind = shell_kind(job);
        shell->has_pty = job->kind == JOB_REMOTE && job->command.pty;
        shell->complaint = g_string_new(NULL);
        shell->line = g_string_new(NULL);
        if (!shell_start(shell, job))
            return false;
    }
    if (!may_send(shell))
        return false;
    if (shell->begun++ == 0) {
        chain_start(shell->chain);
        chain_result(shell->chain)->began = true;
    }
    return true;
}

void shell_finish_job(Shell *shell)
{
    chain_finish(shell->chain);
    if (--shell->begun) {
        chain_start(shell->chain);
        chain_result(shell->chain)->began = true;
    }
}

static void discard_output(Shell *shell)
{
    for (Stream stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++)
        channel_consume(shell->channel, stream, channel_peek(shell->channel, stream).len);
}

/* At the end of its input, remote.sh stops what runs and removes what is unfinished. */
static void clean_up(Shell *shell)
{
    Instant until = instant_now() + CLEAN_UP_MS;

    if (shell->has_pty)
        return; /* a terminal has no end of input but hanging up */
    if (shell->is_running)
        channel_write(shell->channel, STR("exit\n"));
    channel_end_input(shell->channel);
    while (channel_linger(shell->channel, until))
        discard_output(shell);
}

void shell_end(Shell *shell)
{
    CommErrorKind failure = shell_error(shell)->kind;

    if (!shell->kind)
        return;
    if (shell->channel && !shell->is_spent && (failure == COMM_OK || failure == COMM_EXIT)) {
        g_autofree char *kind = shell_parked_kind(shell, channel_is_used(shell->channel));
        channel_park(shell->channel, kind);
    } else if (shell->channel) {
        if (shell->begun && !shell->is_spent)
            clean_up(shell);
        channel_close(shell->channel);
    }
    if (shell->is_stopping)
        chain_end_grace(shell->chain);
    g_free(shell->kind);
    if (shell->batch)
        g_string_free(shell->batch, true);
    g_string_free(shell->complaint, true);
    g_string_free(shell->line, true);
}

static void pass_on(Shell *shell, const Listener *listener, Stream stream, size_t count)
{
    Str bytes = str_slice(channel_peek(shell->channel, stream), 0, count);

    if (count == 0)
        return;
    if (listener && (stream == STREAM_STDOUT || listener->wants_stderr))
        listener->take(listener->context, stream, bytes);
    if (!listener || stream == STREAM_STDERR)
        str_append(shell->complaint,
                   str_slice(bytes, 0, MIN(count, MAX_COMPLAINT - shell->complaint->len)));
    channel_consume(shell->channel, stream, count);
}

/* Passes on all that cannot be part of a report. Returns the length of the report that then comes
 * first, or 0 if none is whole. */
static size_t advance(Shell *shell, const Listener *listener, Stream stream)
{
    pass_on(shell, listener, stream, channel_find(shell->channel, stream, str_of(shell->mark)));

    Str rest = channel_peek(shell->channel, stream);
    size_t end = str_find(rest, STR("\n"));
    return end == STR_NOT_FOUND ? (rest.len > MAX_REPORT_LENGTH ? rest.len : 0) : end + 1;
}

static int read_number(const char *word, int base, int otherwise)
{
    gint64 number;

    return word && g_ascii_string_to_signed(word, (guint)base, 0, INT_MAX, &number, NULL)
               ? (int)number
               : otherwise;
}

/* Whatever makes no sense is a failure. */
static Report parse_report(Shell *shell, Str text)
{
    static const char *const names[] = {
        [REPORT_DONE] = "done", [REPORT_FAILED] = "failed",   [REPORT_READY] = "ready",
        [REPORT_FILE] = "file", [REPORT_FOLDER] = "folder",   [REPORT_LINK] = "link",
        [REPORT_END] = "end",   [REPORT_FLUSHED] = "flushed",
    };
    char *line = g_strndup(text.ptr, MIN(text.len, MAX_REPORT_LENGTH));
    char **words = g_strsplit(g_strchomp(line), " ", -1);
    const char *fields[5] = {0}; /* the mark, the name, and up to three numbers */
    Report report = {REPORT_FAILED};

    for (size_t i = 0; i < G_N_ELEMENTS(fields) && words[i]; i++)
        fields[i] = words[i];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_strcmp0(fields[1], names[i]) == 0)
            report.kind = (ReportKind)i;
    }
    report.mode = (unsigned)read_number(fields[2], 8, 0);
    report.size = fields[2] ? g_ascii_strtoull(fields[2], NULL, 10) : 0;
    report.is_minimum = read_number(fields[3], 10, 0);
    report.status = read_number(fields[2], 10, -1);
    report.entry = read_number(fields[3], 10, -1);
    shell->is_spent |= report.kind == REPORT_FAILED || read_number(fields[4], 10, 0);
    g_strfreev(words);
    g_free(line);
    return report;
}

/* Takes what the host says while a job runs. False if `text` is another report. */
static bool take_notice(Shell *shell, Str text)
{
    size_t start = MIN(text.len, strlen(shell->mark));
    g_autofree char *words = g_strchomp(g_strndup(text.ptr + start, text.len - start));

    if (g_str_has_prefix(words, "watcher "))
        shell->watcher = read_number(words + strlen("watcher "), 10, 0);
    else if (strcmp(words, "stopped") == 0)
        shell->has_stopped = true;
    else if (strcmp(words, "exited") == 0)
        shell->has_exited = true;
    else if (strcmp(words, "unchanged") == 0)
        chain_result(shell->chain)->began = false;
    else if (strcmp(words, "outdated") == 0)
        shell->is_outdated = true;
    else
        return false;
    return true;
}

/* Like `advance` for stdout. A pty, or a login that merges the streams, puts stderr's end there. */
static size_t peek_report(Shell *shell, const Listener *listener, Report *report)
{
    for (size_t length; (length = advance(shell, listener, STREAM_STDOUT));) {
        Str text = str_slice(channel_peek(shell->channel, STREAM_STDOUT), 0, length);
        if (!take_notice(shell, text)) {
            *report = parse_report(shell, text);
            if (report->kind != REPORT_FLUSHED)
                return length;
            shell->is_flushed = true;
        }
        channel_consume(shell->channel, STREAM_STDOUT, length);
    }
    return 0;
}

/* Does not wait. */
static bool take_report(Shell *shell, const Listener *listener, Report *report)
{
    size_t err_length = advance(shell, listener, STREAM_STDERR);
    size_t out_length = peek_report(shell, listener, report);

    if (out_length == 0)
        return false;
    if (report->kind <= REPORT_FAILED && !shell->is_flushed) {
        if (err_length == 0 && channel_peek(shell->channel, STREAM_STDOUT).len < MAX_HELD_BYTES)
            return false;
        shell->is_spent |= err_length == 0;
        channel_consume(shell->channel, STREAM_STDERR, err_length);
    }
    channel_consume(shell->channel, STREAM_STDOUT, out_length);
    shell->is_flushed = false;
    if (report->kind == REPORT_DONE)
        g_string_truncate(shell->complaint, 0);
    return true;
}

/* Only for a host that words its errors in English. */
static const char *sudo_hint(const Job *job, const char *reason)
{
    bool is_refusal = strstr(reason, "Permission denied") || strstr(reason, "not permitted");

    return is_refusal && !job->sudo ? "\nIf only root may do that, set sudo = true on the step."
                                    : "";
}

static bool fail_with_complaint(Shell *shell)
{
    const Job *job = chain_job(shell->chain, 0);
    const char *complaint = g_strstrip(g_strdelimit(shell->complaint->str, "\r\n", ' '));
    const char *reason = *complaint ? complaint : "the host gave no reason";

    if (shell->is_stopping)
        return chain_fail_interrupted(shell->chain, true);
    if (job->kind == JOB_CALL)
        return comm_fail(shell_error(shell), shell->is_outdated ? COMM_OUTDATED : COMM_REMOTE,
                         "%s%s", reason, sudo_hint(job, reason));
    if (job->kind == JOB_UPLOAD)
        return comm_fail(shell_error(shell), COMM_REMOTE, "cannot upload to %s: %s%s",
                         job->transfer.destination, reason, sudo_hint(job, reason));
    if (job->kind == JOB_DOWNLOAD)
        return comm_fail(shell_error(shell), COMM_REMOTE, "cannot download %s: %s%s",
                         job->transfer.source, reason, sudo_hint(job, reason));
    chain_result(shell->chain)->began = false;
    return comm_fail(shell_error(shell), COMM_REMOTE, "cannot put the script on the host: %s",
                     reason);
}

static bool wait_on_channel(Shell *shell)
{
    if (channel_has_ended(shell->channel))
        return comm_fail(shell_error(shell), COMM_LOST,
                         "the host ended the session before the step had ended: outcome unknown");
    if (channel_peek(shell->channel, STREAM_STDERR).len > MAX_HELD_BYTES * 2)
        return comm_fail(shell_error(shell), COMM_LOST,
                         "the host's report is buried in other output: outcome unknown");
    return channel_wait(shell->channel, NEVER, shell_error(shell));
}

static bool wait_for_host(Shell *shell)
{
    if (!shell->is_stopping)
        return wait_on_channel(shell) || shell_begin_stop(shell);
    if (shell->watcher && !channel_has_ended(shell->channel))
        shell_signal_watcher(shell);
    return wait_on_channel(shell) || shell_fail_stopped(shell);
}

/* Acts on the reports that are in, as long as they are for uploads. Does not wait. */
static bool finish_uploads(Shell *shell)
{
    Report report;

    while (shell->uploads_due && take_report(shell, NULL, &report)) {
        if (report.kind != REPORT_DONE)
            return fail_with_complaint(shell);
        shell->uploads_due--;
        shell_finish_job(shell);
    }
    return true;
}

bool shell_settle(Shell *shell)
{
    if (!shell_end_batch(shell))
        return false;
    while (finish_uploads(shell)) {
        if (shell->uploads_due == 0)
            return true;
        if (!wait_for_host(shell))
            break;
    }
    return false;
}

bool shell_await(Shell *shell, const Listener *listener, Report *report)
{
    if (!shell_settle(shell))
        return false;
    while (!take_report(shell, listener, report)) {
        if (shell_error(shell)->kind != COMM_OK || !wait_for_host(shell))
            return false;
    }
    return report->kind == REPORT_FAILED ? fail_with_complaint(shell)
                                         : shell_error(shell)->kind == COMM_OK;
}

void shell_drain(Shell *shell, const Listener *listener)
{
    Instant until = instant_now() + LINGER_MS;

    channel_write(shell->channel, STR("exit\n"));
    for (bool is_open = true; is_open;) {
        is_open = channel_linger(shell->channel, until);
        for (Stream stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++)
            pass_on(shell, listener, stream, channel_peek(shell->channel, stream).len);
    }
}

bool shell_send(Shell *shell, Str bytes)
{
    Report report;

    if (shell->batch) {
        str_append(shell->batch, bytes);
        return true;
    }
    while (!shell->is_stopping && channel_is_full(shell->channel)) {
        if (!finish_uploads(shell))
            return false;
        /* A job that is still being sent has nothing to report but failure. */
        if (shell->uploads_due == 0 && take_report(shell, NULL, &report))
            return fail_with_complaint(shell);
        if (!wait_for_host(shell))
            return false;
    }
    if (!may_send(shell))
        return false;
    channel_write(shell->channel, bytes);
    return true;
}

GString *shell_request(Shell *shell, const char *words)
{
    return g_string_assign(shell->line, words);
}

bool shell_send_request(Shell *shell)
{
    g_string_append_c(shell->line, '\n');
    return shell_send(shell, (Str){shell->line->str, shell->line->len});
}

/* A write to a terminal raises no SIGPIPE, so that needs none. */
bool shell_start_relays(Shell *shell)
{
    bool is_needed = !shell->has_pty && !channel_is_used(shell->channel);

    channel_mark_used(shell->channel);
    return !is_needed || shell_send(shell, STR("_start_relays\n"));
}

bool shell_ping(Shell *shell)
{
    Report report;

    shell_request(shell, "_finish done");
    return shell_send_request(shell) && shell_await(shell, NULL, &report);
}
