#include "comm/posix/posix.h"

#include "comm/sftp/sftp.h"

static bool send_job(Shell *shell, const Job *job)
{
    switch (job->kind) {
    case JOB_REMOTE:
        return posix_command(shell, job);
    case JOB_UPLOAD:
        /* The host would go on to the next job even if this one's time had run out. */
        return posix_upload(shell, job) && (!job->timeout_ms || shell_settle(shell));
    case JOB_DOWNLOAD:
        return posix_download(shell, job);
    case JOB_CALL:
        return posix_call(shell, job);
    case JOB_LOCAL:
        break;
    }
    g_assert_not_reached();
}

/* For a host that runs no shell. If it has no SFTP either, both reasons count. */
static void transfer_by_sftp(Chain *chain)
{
    JobResult *result = chain_result(chain);
    CommError no_shell = result->error;

    result->error = (CommError){0};
    sftp_transfer(chain);
    if (result->error.kind == COMM_REMOTE && !result->began) {
        char *no_sftp = result->error.text;
        result->error.text = g_strdup_printf("%s; and %s", no_shell.text, no_sftp);
        g_free(no_sftp);
    }
    comm_error_clear(&no_shell);
}

static void explain_missing_shell(CommError *error)
{
    CommError no_shell = *error;

    *error = (CommError){0};
    comm_fail(error, COMM_PLATFORM,
              "%s\nThis needs a Unix shell. A host with only SFTP can upload and download files.",
              no_shell.text);
    comm_error_clear(&no_shell);
}

void posix_run(Chain *chain)
{
    Shell shell = {.chain = chain};
    bool ok = true;

    for (const Job *job; ok && (job = chain_job(chain, shell.begun)) && shell_suits(&shell, job);)
        ok = send_job(&shell, job);
    ok = ok && shell_settle(&shell);
    shell_end(&shell);
    if (ok)
        return;
    if (shell.is_missing && chain_job(chain, 0)->kind == JOB_CALL)
        explain_missing_shell(shell_error(&shell));
    else if (shell.is_missing && chain_job(chain, 0)->kind != JOB_REMOTE)
        transfer_by_sftp(chain);

    /* Unless the host itself reported the failure, it may have gone on to what was sent ahead. */
    CommErrorKind failure = shell_error(&shell)->kind;
    if (failure == COMM_LOST || failure == COMM_CANCELLED)
        chain_abandon(chain, shell.begun);
    else
        chain_finish(chain);
}
