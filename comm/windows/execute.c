#include "comm/windows/execute.h"

#include "comm/ssh/channel.h"
#include "comm/windows/script.h"

enum {
    STOP_MS = 10000, /* PowerShell can take seconds to start */
    MAX_REPORT_LENGTH = 100,
    MAX_STOP_OUTPUT = 64 << 10,
};

typedef struct {
    Arena *arena;
    Chain *chain;
    CommError *error;
    const CommandLine *line;
    Str mark; /* what starts a report */
    Channel *channel;

    /* What has been reported. */
    int64_t pid; /* or 0 */
    bool has_exited;
    int status;
} Execution;

static void pass_on(Execution *execution, Stream stream, size_t count)
{
    Str bytes = channel_peek(execution->channel, stream);

    chain_output(execution->chain, stream, str_slice(bytes, 0, count));
    channel_consume(execution->channel, stream, count);
}

static void read_report(Execution *execution, Str text)
{
    const char *words = str_copy(execution->arena, str_trim(text)).ptr;
    gint64 number;

    if (g_str_has_prefix(words, "pid ") &&
        g_ascii_string_to_signed(words + strlen("pid "), 10, 1, UINT32_MAX, &number, NULL)) {
        execution->pid = number;
    } else if (g_str_has_prefix(words, "exit ") &&
               g_ascii_string_to_signed(words + strlen("exit "), 10, INT_MIN, INT_MAX, &number,
                                        NULL)) {
        execution->has_exited = true;
        execution->status = (int)number;
    }
}

/* Takes the reports out of stdout. What may be the start of one stays in the channel. */
static void take_output(Execution *execution)
{
    Channel *channel = execution->channel;
    Str mark = execution->mark;

    pass_on(execution, STREAM_STDERR, channel_peek(channel, STREAM_STDERR).len);
    for (;;) {
        pass_on(execution, STREAM_STDOUT, channel_find(channel, STREAM_STDOUT, mark));

        Str rest = channel_peek(channel, STREAM_STDOUT);
        size_t end = str_find(rest, STR("\n"));
        if (end == STR_NOT_FOUND && rest.len <= MAX_REPORT_LENGTH)
            return;
        if (end <= MAX_REPORT_LENGTH) {
            read_report(execution, str_slice(rest, mark.len, end));
            channel_consume(channel, STREAM_STDOUT, end + 1);
        } else {
            pass_on(execution, STREAM_STDOUT, mark.len);
        }
    }
}

/* Until the channel ends, or `until` comes. False with an error. */
static bool listen_until(Execution *execution, Instant until)
{
    while (!channel_has_ended(execution->channel) && instant_now() < until) {
        if (!channel_wait(execution->channel, until, execution->error))
            return false;
        take_output(execution);
    }
    return true;
}

/* Windows does not end a command when its channel or its login closes (Win32-OpenSSH issue 1751),
 * so another command does. Returns whether that has said so. */
static bool kill_process_tree(Execution *execution)
{
    const CommandLine *line = execution->line;
    const char *command = powershell_kill(execution->arena, execution->pid, line->token);
    ChannelRequest request = {
        .command = line->shell_is_cmd ? powershell_from_cmd(execution->arena, command) : command,
    };
    Channel *channel = channel_open(execution->chain, &request, execution->error);

    if (!channel)
        return false;
    channel_end_input(channel);
    while (!channel_has_ended(channel) && channel_wait(channel, NEVER, execution->error) &&
           channel_peek(channel, STREAM_STDOUT).len < MAX_STOP_OUTPUT)
        channel_consume(channel, STREAM_STDERR, channel_peek(channel, STREAM_STDERR).len);

    bool is_killed = str_find(channel_peek(channel, STREAM_STDOUT), STR(KILLED)) != STR_NOT_FOUND;
    channel_close(channel);
    return is_killed;
}

/* After a timeout or a cancel. Leaves no error if the command turns out to have ended by itself. */
static void stop(Execution *execution)
{
    bool is_heard;

    do
        is_heard = listen_until(execution, instant_now() + CATCH_UP_MS);
    while (is_heard && !channel_has_ended(execution->channel) && execution->line->reports_pid &&
           !execution->pid);
    if (execution->has_exited ||
        (channel_has_ended(execution->channel) && channel_exit_status(execution->channel) != 0))
        return;

    bool is_killed =
        is_heard && !channel_has_ended(execution->channel) && kill_process_tree(execution);
    listen_until(execution, instant_now() + CATCH_UP_MS);
    chain_fail_interrupted(execution->chain, is_killed);
    if (!is_killed)
        channel_retire_login(execution->channel); /* its channel may stay taken */
}

/* libssh2 gives status 0 when the server has sent none, so only a report can tell of success. */
static void find_outcome(Execution *execution)
{
    if (execution->has_exited)
        comm_error_clear(execution->error);
    if (execution->has_exited || execution->error->kind != COMM_OK)
        return;

    const char *signal = channel_exit_signal(execution->channel);
    execution->status = channel_exit_status(execution->channel);
    if (signal)
        comm_fail(execution->error, COMM_EXIT, "the command was ended by %s", signal);
    else if (execution->status == 0)
        comm_fail(execution->error, COMM_LOST,
                  "the host ended the session without the command's exit status: outcome unknown");
}

bool windows_execute(Arena *arena, Chain *chain, const CommandLine *line, int *status)
{
    JobResult *result = chain_result(chain);
    /* Under expect_disconnect an unknown outcome is a success, so there it is asked for again. */
    ChannelRequest request = {
        .command = line->text,
        .must_not_repeat = !chain_job(chain, 0)->command.expect_disconnect,
    };
    Execution execution = {
        .arena = arena,
        .chain = chain,
        .error = &result->error,
        .line = line,
        .mark = str_printf(arena, REPORT_PREFIX "%s ", line->token),
        .channel = channel_open(chain, &request, &result->error),
    };

    if (!execution.channel)
        return false;
    result->began = true;
    channel_end_input(execution.channel);
    if (!listen_until(&execution, NEVER) && chain_begin_grace(chain, STOP_MS)) {
        stop(&execution);
        chain_end_grace(chain);
    }
    pass_on(&execution, STREAM_STDOUT, channel_peek(execution.channel, STREAM_STDOUT).len);
    find_outcome(&execution);
    channel_close(execution.channel);
    *status = execution.status;
    return result->error.kind == COMM_OK;
}
