#include "comm/posix/posix.h"
#include "comm/posix/script.h"

enum {
    RANDOM_NAME_LENGTH = 12,
    /* A shell reads a request a byte at a time. Up to this size, that is quicker than a dd. */
    MAX_SCRIPT_IN_REQUEST = 4096,
    STATUS_SIGNALLED = 128, /* plus the signal's number */
    STATUS_KILLED = STATUS_SIGNALLED + 9,
};

/* Empty for remote.sh to choose. */
static void add_script_path(GString *line, const Job *job, const Script *script)
{
    const char *pattern = job->target->script_path;

    /* A compiled program has to be executed, which /tmp may forbid. */
    if (!pattern || !*pattern)
        pattern = script->interpreter.len ? NULL : "~/.hclrun-%RAND%";
    if (!pattern) {
        script_add_word(line, STR(""));
        return;
    }
    GString *path = g_string_new(pattern), *name = g_string_new(NULL);
    append_random_name(name, RANDOM_NAME_LENGTH);
    g_string_replace(path, "%RAND%", name->str, 0);
    script_add_path(line, path->str);
    g_string_free(path, true);
    g_string_free(name, true);
}

static bool send_script(Shell *shell, const Job *job, const Script *script)
{
    bool is_small = script->text.len <= MAX_SCRIPT_IN_REQUEST;
    /* From a terminal, bash reads beyond the line, so there the text is sent once it is asked for.
     */
    bool must_wait = shell->has_pty && !is_small;
    GString *line = shell_request(shell, must_wait ? "_say ready; _stage_script" : "_stage_script");
    Report report;

    add_script_path(line, job, script);
    if (is_small) {
        script_add_bytes(g_string_append(line, " _spell"), script->text);
        return shell_send_request(shell);
    }
    g_string_append_printf(line, " _receive %zu", script->text.len);
    return shell_send_request(shell) && (!must_wait || shell_await(shell, NULL, &report)) &&
           shell_send(shell, script->text);
}

static bool send_run(Shell *shell, const JobCommand *command, const Script *script)
{
    /* A script may expect to run "$0" again. */
    GString *line = shell_request(shell, "chmod 700 \"$_script\" && _run");
    script_add_exports(line, command);
    script_add_word(line, command->expect_disconnect ? STR("patient") : STR(""));
    if (script->interpreter.len)
        script_add_word(line, script->interpreter);
    if (script->argument.len)
        script_add_word(line, script->argument);
    return shell_send_request(shell);
}

static void pass_output(void *chain, Stream stream, Str bytes)
{
    chain_output(chain, stream, bytes);
}

/* `*entry` is the one that the script had reached, or -1. */
static bool run_script(Shell *shell, const Job *job, const Script *script, int *entry)
{
    Listener listener = {pass_output, shell->chain, .wants_stderr = true};
    Report report;

    shell->has_exited = false;
    /* A lost connection may pass for success only if the script had got there. */
    if (!shell_start_relays(shell) || !send_script(shell, job, script) ||
        (job->command.expect_disconnect && !shell_ping(shell)) ||
        !send_run(shell, &job->command, script))
        return false;
    shell->is_running = true;
    if (!shell_await(shell, &listener, &report))
        return false;
    shell->is_running = false;
    if (shell->is_stopping && (shell->has_stopped || report.status == STATUS_KILLED))
        return chain_fail_interrupted(shell->chain, true);
    if (shell->is_spent)
        shell_drain(shell, &listener);
    if (report.status > STATUS_SIGNALLED && !shell->has_exited) {
        shell->is_spent = true;
        return comm_fail(shell_error(shell), COMM_LOST,
                         "the shell that waited for the command was killed: outcome unknown");
    }
    *entry = report.entry;
    return chain_exited(shell->chain, report.status);
}

static bool run_entries(Shell *shell, const Job *job, Arena *arena)
{
    const JobCommand *command = &job->command;
    Script script = script_from_entries(arena, command);
    int entry = -1;

    if (run_script(shell, job, &script, &entry))
        return true;
    if (command->stop_on_error && shell_error(shell)->kind == COMM_EXIT)
        chain_result(shell->chain)->entry = command->entry_count == 1           ? 0
                                            : entry < (int)command->entry_count ? entry
                                                                                : -1;
    return false;
}

static bool run_scripts(Shell *shell, const Job *job, Arena *arena)
{
    for (size_t i = 0; i < job->command.entry_count; i++) {
        Script script = script_from_file(arena, job->command.entries[i]);
        int entry;

        if (shell->is_stopping)
            return chain_fail_interrupted(shell->chain, true);
        if ((shell->is_spent && !shell_restart(shell, job)) ||
            !run_script(shell, job, &script, &entry)) {
            if (chain_job(shell->chain, 0) == job) {
                chain_result(shell->chain)->entry = (int)i;
                chain_result(shell->chain)->began |= i > 0;
            }
            return false;
        }
    }
    return true;
}

bool posix_run_command(Shell *shell, const Job *job)
{
    Arena *arena = arena_new();
    bool ok =
        job->command.are_scripts ? run_scripts(shell, job, arena) : run_entries(shell, job, arena);
    arena_free(arena);

    if (job->command.expect_disconnect && shell->is_running &&
        shell_error(shell)->kind == COMM_LOST) {
        comm_error_clear(shell_error(shell));
        ok = true;
    }
    /* `reboot` may well exit before the connection goes. */
    if (ok && job->command.expect_disconnect) {
        channel_retire_login(shell->channel);
        shell->is_spent = true;
    }
    return ok;
}

bool posix_command(Shell *shell, const Job *job)
{
    /* With no script to run, nothing has waited for the uploads before it. */
    if (!shell_begin_job(shell, job) || !posix_run_command(shell, job) || !shell_settle(shell))
        return false;
    shell_finish_job(shell);
    return true;
}
