/* Runs a command that reboots a Unix host, and waits until the host answers with another boot id.
 */
#include "comm/posix/posix.h"

#include <poll.h>

enum {
    PAUSE_MS = 500, /* between two looks at the host */
    MAX_BOOT_ID = 200,
};

/* The BSDs and macOS have the time of the boot in place of an id. */
#define PRINT_BOOT_ID                                                                              \
    "cat /proc/sys/kernel/random/boot_id 2>/dev/null || "                                          \
    "PATH=$PATH:/sbin:/usr/sbin sysctl -n kern.boottime 2>/dev/null\n"

static void take_id(void *context, G_GNUC_UNUSED Stream stream, Str bytes)
{
    GString *id = context;
    str_append(id, str_slice(bytes, 0, MIN(bytes.len, MAX_BOOT_ID - id->len)));
}

static bool read_boot_id(Shell *shell, const Job *job, GString *id)
{
    Listener listener = {.take = take_id, .context = g_string_truncate(id, 0)};

    return shell_begin_job(shell, job) &&
           posix_ask(shell, &(JobCall){.kind = CALL_ASKS, .opening = STR(PRINT_BOOT_ID)},
                     &listener) &&
           (id->len || comm_fail(shell_error(shell), COMM_PLATFORM,
                                 "the host has no boot id, by which to tell that it has rebooted"));
}

static bool has_rebooted(Chain *chain, const Job *job, const GString *old_id)
{
    Shell shell = {.chain = chain};
    g_autoptr(GString) id = g_string_new(NULL);
    bool has_answered = read_boot_id(&shell, job, id);

    /* The host may yet go down without a word, so its login is of no further use. */
    if (has_answered && g_string_equal(id, old_id)) {
        channel_retire_login(shell.channel);
        shell.is_spent = true;
    }
    shell_end(&shell);
    return has_answered && !g_string_equal(id, old_id);
}

/* A host that is going down or coming up refuses logins and sudo in many ways. */
static bool is_final(CommErrorKind kind)
{
    return kind == COMM_CANCELLED || kind == COMM_HOST_KEY || kind == COMM_OTHER_MACHINE;
}

static void await_boot(Chain *chain, const Job *job, const GString *old_id)
{
    CommError *error = &chain_result(chain)->error;
    g_autofree char *silence = NULL; /* why the latest look failed */

    g_free(chain_take_retry_reason(chain));
    while (chain_may_go_on(chain, error)) {
        poll(&(struct pollfd){.fd = chain_cancel_fd(chain), .events = POLLIN}, 1, PAUSE_MS);
        if (has_rebooted(chain, job, old_id) || is_final(error->kind))
            return;

        /* A look that the deadline cut short tells only why it had not connected until then. */
        g_autofree char *retry_reason = chain_take_retry_reason(chain);
        bool was_cut_short = instant_now() >= chain_deadline(chain);
        const char *reason = was_cut_short ? retry_reason : error->text;
        if (reason || !was_cut_short) {
            g_free(silence);
            silence = reason ? g_strndup(reason, strcspn(reason, "\n")) : NULL;
        }
        comm_error_clear(error);
    }
    if (error->kind != COMM_TIMEOUT)
        return;
    comm_error_clear(error);
    chain_confirm_stop(chain);
    double seconds = (double)job->timeout_ms / 1000;
    if (silence)
        comm_fail(error, COMM_TIMEOUT, "the host has not come back after %gs: %s", seconds,
                  silence);
    else
        comm_fail(error, COMM_TIMEOUT,
                  "the host has not rebooted after %gs: its boot id is still the same", seconds);
}

void posix_reboot(Chain *chain)
{
    const Job *job = chain_job(chain, 0);
    Shell shell = {.chain = chain};
    g_autoptr(GString) old_id = g_string_new(NULL);
    bool is_under_way = read_boot_id(&shell, job, old_id) && posix_run_command(&shell, job);

    shell_end(&shell);
    if (is_under_way)
        await_boot(chain, job, old_id);
    chain_finish(chain);
}
