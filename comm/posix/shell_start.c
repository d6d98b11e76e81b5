/* Gets remote.sh going on a host, as the user or through sudo, or takes over one that is idle. */
#include "base/random.h"
#include "comm/posix/script.h"
#include "comm/posix/shell.h"

enum {
    /* After this long, an idle shell is asked whether it is there before it is trusted with a job,
     * so that a host that has gone in between is no job's "outcome unknown". */
    TRUSTED_IDLE_MS = 1000,
    MAX_STARTS = 3, /* of a shell whose connection is lost before it is ready */
    MAX_LOGIN_OUTPUT = 1 << 20,
    STDERR_LAG_MS = 2000, /* behind stdout, before it counts as leading elsewhere */
    MARK_LENGTH = 20,
    TAG_LENGTH = 12,
};

static const char remote_sh[] =
#include "comm/posix/remote.inc"
    ;
static const char supervise_sh[] =
#include "comm/posix/supervise.inc"
    ;

/* The login shell reads this, and may be csh or fish: so no newline, backslash or `!`. The quotes
 * in the greeting keep a message that repeats the command from passing for it. */
#define BOOTSTRAP "sh -c 'echo hclrun:\"ready\"; IFS= read -r _line && eval \"$_line\"' sh"
#define GREETING "hclrun:ready"
#define PROMPT "hclrun:password:"

/* sshd says this in place of running the command. With a pty, it then waits in passwd. */
#define PASSWORD_EXPIRED "WARNING: Your password has expired."

void append_random_name(GString *text, size_t length)
{
    static const char digits[] = "abcdefghijklmnopqrstuvwxyz234567";
    unsigned char bytes[32];

    g_assert(length <= sizeof bytes);
    random_fill(bytes, length);
    for (size_t i = 0; i < length; i++)
        g_string_append_c(text, digits[bytes[i] % 32]);
}

/* Names for this conversation: the mark of its reports, and the tag of its temporary files. */
static void send_names(Shell *shell)
{
    GString *line = shell_request(shell, "_mark=");

    append_random_name(line, MARK_LENGTH);
    g_snprintf(shell->mark, sizeof shell->mark, "\036%s ", line->str + strlen("_mark="));
    g_string_append(line, " _tag=");
    append_random_name(line, TAG_LENGTH);
    g_string_append_c(line, '\n');
    channel_write(shell->channel, (Str){line->str, line->len});
}

/* Drops the channel. Returns whether the failure, if any, is one that a new login may cure. */
static bool drop_channel(Shell *shell)
{
    channel_close(shell->channel);
    shell->channel = NULL;
    shell->is_spent = shell->is_flushed = false;
    return shell_error(shell)->kind == COMM_OK || shell_error(shell)->kind == COMM_LOST;
}

static size_t count_unread(const Channel *channel)
{
    return channel_peek(channel, STREAM_STDOUT).len + channel_peek(channel, STREAM_STDERR).len;
}

static bool is_quiet(Shell *shell)
{
    Channel *channel = shell->channel;

    return channel_wait(channel, 0, shell_error(shell)) && !channel_has_ended(channel) &&
           count_unread(channel) == 0;
}

/* A capture or a download takes a used shell only to end it, which makes room on the server. But
 * questions and commands often take turns, so each keeps its own. */
static Channel *take_parked(const Shell *shell, const Job *job, int64_t *idle_ms)
{
    bool prefers_used = !shell_must_be_unused(job);
    g_autofree char *best = shell_parked_kind(shell, prefers_used);
    g_autofree char *other = shell_parked_kind(shell, !prefers_used);
    Channel *channel = channel_resume(shell->chain, best, idle_ms);

    if (channel || (job->kind == JOB_CALL && !prefers_used))
        return channel;
    return channel_resume(shell->chain, other, idle_ms);
}

static void resume(Shell *shell, const Job *job)
{
    int64_t idle_ms;

    while ((shell->channel = take_parked(shell, job, &idle_ms))) {
        send_names(shell);
        if (shell_suits(shell, job) && is_quiet(shell) &&
            (idle_ms < TRUSTED_IDLE_MS || shell_ping(shell)))
            return;
        if (!drop_channel(shell))
            return;
        comm_error_clear(shell_error(shell));
    }
}

static size_t count_heard(const Shell *shell, Str text)
{
    size_t count = 0;

    for (Stream stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++) {
        Str rest = channel_peek(shell->channel, stream);
        for (size_t at; (at = str_find(rest, text)) != STR_NOT_FOUND; count++)
            rest = str_from(rest, at + text.len);
    }
    return count;
}

/* The last line is the reason; those before it are a login script's or sudo's lecture. After such
 * reasons as an unknown user, sudo adds a line about its plugin. */
static Str last_line(const Shell *shell)
{
    Str text = str_trim(channel_peek(shell->channel, STREAM_STDERR)),
        line = STR("it gave no reason");

    if (text.len == 0)
        text = str_trim(channel_peek(shell->channel, STREAM_STDOUT));
    for (Str next; str_next(&text, '\n', &next);) {
        if (!str_starts_with(next, STR("sudo: error initializing audit plugin")))
            line = next;
    }
    if (str_starts_with(line, STR(PROMPT)))
        line = str_from(line, strlen(PROMPT));
    return line;
}

static bool fail_to_start(Shell *shell, const Job *job, Str reason)
{
    bool may_want_password =
        !job->sudo_password && str_find(reason, STR("password")) != STR_NOT_FOUND;

    shell->is_missing = !job->sudo;
    if (job->sudo)
        return comm_fail(shell_error(shell), COMM_SUDO, "cannot become %s: %.*s%s",
                         job->sudo_user ? job->sudo_user : "root", STR_ARG(reason),
                         may_want_password ? "\nSet sudo_password on the step or its connection."
                                           : "");
    return comm_fail(shell_error(shell), COMM_REMOTE, "the host does not start a shell: %.*s",
                     STR_ARG(reason));
}

/* The password is sent only when sudo asks, or the shell would take it for a request. */
static bool await_greeting(Shell *shell, const Job *job)
{
    Channel *channel = shell->channel;
    int64_t limit_ms = target_start_limit_ms(job->target);
    Instant until = instant_now() + limit_ms;
    bool sent_password = false;

    while (count_heard(shell, STR(GREETING)) == 0) {
        size_t prompts = job->sudo && job->sudo_password ? count_heard(shell, STR(PROMPT)) : 0;
        if (count_heard(shell, STR(PASSWORD_EXPIRED)))
            return comm_fail(shell_error(shell), COMM_LOGIN,
                             "the host runs nothing for %s, whose password has expired\n"
                             "Log in with ssh to change it.",
                             job->target->hop.user);
        if (prompts > 1)
            return fail_to_start(shell, job, STR("sudo does not accept the sudo_password"));
        if (prompts && !sent_password) {
            channel_write(channel, str_of(job->sudo_password));
            channel_write(channel, STR("\n"));
            sent_password = true;
        }
        if (channel_has_ended(channel))
            return fail_to_start(shell, job, last_line(shell));
        if (count_unread(channel) > MAX_LOGIN_OUTPUT)
            return fail_to_start(shell, job, STR("the login prints more than the limit of 1 MiB"));
        if (instant_now() >= until && job->target->patience_ms)
            return comm_fail(shell_error(shell), COMM_UNREACHABLE,
                             "it took the login, but %s did not start within %gs",
                             job->sudo ? "sudo" : "a shell", (double)limit_ms / 1000);
        if (instant_now() >= until)
            return fail_to_start(shell, job, STR("there is no answer"));
        if (!channel_wait(channel, until, shell_error(shell)))
            return false;
    }
    return true;
}

/* Asking a shell that is still starting saves a round trip. But a user's command would take what
 * find_stderr sends for the order to stop. */
static void ask_early(Shell *shell, const Job *job)
{
    shell->has_asked_early =
        job->kind == JOB_CALL && job->call.kind == CALL_ASKS && !job->call.asks_commands;
    if (!shell->has_asked_early)
        return;
    g_autoptr(GString) request = shell_asking_request(shell, &job->call);
    channel_write(shell->channel, (Str){request->str, request->len});
}

static void send_program(Shell *shell, const Job *job)
{
    GString *line = shell_request(shell, "_nl=$(printf '\\n.'); _nl=${_nl%.}; ");

    /* Another user may not be able to read the folder that the login starts in. */
    g_string_append(line,
                    job->sudo_user ? "cd 2>/dev/null || cd /; set -- \"$HOME\"" : "set -- \"$1\"");
    script_add_word(line, str_of(supervise_sh));
    script_add_word(line, shell->has_pty ? STR("pty") : STR(""));
    g_string_append(line, "; eval");
    script_add_word(line, str_of(remote_sh));
    g_string_append_c(line, '\n');
    channel_write(shell->channel, (Str){line->str, line->len});
    send_names(shell);
    channel_write(shell->channel, STR("_finish done\n"));
    ask_early(shell, job);
}

static bool has_heard_report(const Shell *shell, const char *name)
{
    g_autofree char *text = g_strconcat(shell->mark, name, NULL);

    return count_heard(shell, str_of(text)) > 0;
}

/* A forced command or a login script may send stderr to a log. Its end is then reported on stdout,
 * under a new mark in case the old report is only late. */
static bool find_stderr(Shell *shell)
{
    Channel *channel = shell->channel;
    Instant until = NEVER;

    while (!has_heard_report(shell, "flushed") && !channel_has_ended(channel)) {
        if (until == NEVER && has_heard_report(shell, "done"))
            until = instant_now() + STDERR_LAG_MS;
        if (until == NEVER && count_unread(channel) > MAX_LOGIN_OUTPUT)
            break;
        if (instant_now() >= until) {
            shell->has_asked_early = false; /* its answer goes with the old report */
            send_names(shell);
            channel_write(channel, STR("_errors=1; _finish done\n"));
            break;
        }
        if (!channel_wait(channel, until, shell_error(shell)))
            return false;
    }
    /* Streams that the login merges must stay in order, and so share a relay. */
    g_autofree char *flushed = g_strconcat(shell->mark, "flushed", NULL);
    if (!shell->has_pty &&
        str_find(channel_peek(channel, STREAM_STDOUT), str_of(flushed)) != STR_NOT_FOUND)
        channel_write(channel, STR("_merged=1\n"));
    return true;
}

static char *start_command(const Job *job)
{
    const char *sudo = job->sudo_password ? "sudo -S -p " PROMPT : "sudo -n";

    if (job->sudo_user)
        return g_strdup_printf("exec %s -H -u '%s' -- %s", sudo, job->sudo_user, BOOTSTRAP);
    return g_strdup_printf("exec %s%s%s \"$HOME\"", job->sudo ? sudo : "", job->sudo ? " -- " : "",
                           BOOTSTRAP);
}

static bool start(Shell *shell, const Job *job)
{
    g_autofree char *command = start_command(job);
    ChannelRequest request = {.command = command, .pty = shell->has_pty};
    Report report;

    if (job->sudo && job->sudo_password && strchr(job->sudo_password, '\n'))
        return comm_fail(shell_error(shell), COMM_SUDO,
                         "sudo_password holds a newline, which sudo cannot read\n"
                         "If it comes from a file, wrap it in chomp().");
    shell->channel = channel_open(shell->chain, &request, shell_error(shell));
    if (!shell->channel) {
        shell->is_missing = !job->sudo && shell_error(shell)->kind == COMM_REMOTE;
        return false;
    }

    /* Sent at once, it saves a round trip, and makes a forced SFTP server give up, not wait. */
    if (!job->sudo)
        send_program(shell, job);
    if (!await_greeting(shell, job))
        return false;
    if (job->sudo)
        send_program(shell, job);
    return find_stderr(shell) && shell_await(shell, NULL, &report);
}

bool shell_start(Shell *shell, const Job *job)
{
    CommError *error = shell_error(shell);

    resume(shell, job);
    for (int starts = 1; !shell->channel && error->kind == COMM_OK; starts++) {
        if (start(shell, job) || !drop_channel(shell))
            break;
        comm_error_clear(error);
        if (starts == MAX_STARTS)
            comm_fail(error, COMM_UNREACHABLE, "the host ends each session as soon as it begins");
    }
    return shell->channel != NULL;
}

bool shell_restart(Shell *shell, const Job *job)
{
    drop_channel(shell);
    return shell_start(shell, job);
}
