/* After a timeout or a cancel: tells the host to stop, and learns whether it has. A job's own
 * result may still come, and then counts. */
#include "comm/posix/shell.h"

enum {
    STOP_MS = 4000, /* supervise.sh takes a second to end a command */
};

static const Job *last_job(const Shell *shell)
{
    return chain_job(shell->chain, MAX(shell->begun, 1) - 1);
}

bool shell_begin_stop(Shell *shell)
{
    if (!shell->begun || shell->is_stopping)
        return false;

    /* Nothing stops a download, and a terminal has no end of input but hanging up. */
    bool will_answer =
        last_job(shell)->kind != JOB_DOWNLOAD && (shell->is_running || !shell->has_pty);
    if (!chain_begin_grace(shell->chain, will_answer ? STOP_MS : CATCH_UP_MS))
        return false;
    shell->is_stopping = shell->is_spent = true;
    if (shell->has_pty)
        return true;
    /* The end of the input alone would spare a script that expects to be disconnected. */
    if (shell->is_running)
        channel_write(shell->channel, STR("exit\n"));
    channel_end_input(shell->channel);
    return true;
}

void shell_signal_watcher(Shell *shell)
{
    Shell second = {.chain = shell->chain};

    if (shell_begin_job(&second, last_job(shell))) {
        g_string_append_printf(shell_request(&second, "kill -URG"), " %d || :", shell->watcher);
        if (shell_send_request(&second))
            shell_ping(&second);
    }
    second.is_spent = true;
    shell_end(&second);
    shell->watcher = 0;
    /* If it failed, the hang-up that follows is the last resort. */
    comm_error_clear(shell_error(shell));
}

bool shell_fail_stopped(Shell *shell)
{
    JobKind kind = last_job(shell)->kind;
    bool is_confirmed = kind == JOB_UPLOAD || kind == JOB_CALL
                            ? channel_has_ended(shell->channel)
                            : !shell->is_running || shell->has_stopped;

    return chain_fail_interrupted(shell->chain, is_confirmed);
}
