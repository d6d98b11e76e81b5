#include "comm/local/upload_tree.h"
#include "comm/posix/posix.h"
#include "comm/posix/script.h"

enum {
    MAX_BATCH_BYTES = 128 << 10 /* the host starts on a batch only when it has all of it */
};

static void pass_output(void *chain, Stream stream, Str bytes)
{
    chain_output(chain, stream, bytes);
}

bool posix_ask(Shell *shell, const JobCall *call, const Listener *listener)
{
    g_autoptr(GString) request = shell->has_asked_early ? NULL : shell_asking_request(shell, call);
    Report report;

    shell->has_asked_early = false;
    return (!request || shell_send(shell, (Str){request->str, request->len})) &&
           shell_await(shell, listener, &report);
}

static bool ask(Shell *shell, const JobCall *call)
{
    Listener listener = {.take = pass_output, .context = shell->chain};

    return posix_ask(shell, call, &listener);
}

static bool send_libraries(Shell *shell, const JobCall *call)
{
    for (const char *const *library = call->libraries; library && *library; library++) {
        if (!shell_send_library(shell, *library))
            return false;
    }
    return true;
}

static bool send_lines(Shell *shell, Str lines)
{
    return !lines.len || shell_send(shell, lines);
}

static bool send_opening(Shell *shell, const Job *job)
{
    return shell_send_library(shell, posix_file_functions) && send_libraries(shell, &job->call) &&
           (job->call.uploads ? posix_send_transfer(shell, job)
                              : send_lines(shell, job->call.opening));
}

/* Nothing may be sent past a command, so the last request also reports the end. Without a closing,
 * that is the one which puts the uploaded file in place. */
static bool run(Shell *shell, const Job *job)
{
    Listener listener = {.take = pass_output, .context = shell->chain};
    Str closing = job->call.closing;
    Report report;

    return shell_start_relays(shell) && send_opening(shell, job) &&
           (!closing.len || (shell_send(shell, str_slice(closing, 0, closing.len - 1)) &&
                             shell_send(shell, STR(" && _finish done\n")))) &&
           shell_await(shell, &listener, &report);
}

/* Whether all that the job sends is requests. */
static bool fits_batch(const Job *job)
{
    const Transfer *transfer = &job->transfer;

    if (job->kind != JOB_CALL || job->call.kind != CALL_CHANGES)
        return false;
    return !job->call.uploads || (transfer->tree ? transfer->tree->kind == ENTRY_FILE &&
                                                       transfer->tree->size <= POSIX_SMALL_FILE_SIZE
                                                 : transfer->content.len <= POSIX_SMALL_FILE_SIZE);
}

static bool change(Shell *shell, const Job *job)
{
    if (fits_batch(job))
        shell_begin_batch(shell);
    if (!send_opening(shell, job) || !send_lines(shell, job->call.closing) ||
        !shell_send(shell, STR("_finish done\n")))
        return false;
    shell->uploads_due++;
    /* The host would go on to the next job even if this one's time had run out. */
    if (job->timeout_ms)
        return shell_settle(shell);

    const Job *next = chain_job(shell->chain, shell->begun);
    return (shell->batch && shell->batch->len < MAX_BATCH_BYTES && next && fits_batch(next)) ||
           shell_end_batch(shell);
}

bool posix_call(Shell *shell, const Job *job)
{
    if (!shell_begin_job(shell, job))
        return false;
    if (job->call.kind == CALL_CHANGES)
        return change(shell, job);
    if (!(job->call.kind == CALL_ASKS ? ask(shell, &job->call) : run(shell, job)))
        return false;
    shell_finish_job(shell);
    return true;
}
