#include "comm/windows/windows.h"

#include "base/random.h"
#include "comm/sftp/files.h"
#include "comm/sftp/sftp.h"
#include "comm/windows/execute.h"
#include "comm/windows/script.h"

#include <inttypes.h>

#define DEFAULT_SCRIPT_PATH "C:/windows/temp/hclrun_%RAND%.cmd"

/* cmd.exe expands the first half, PowerShell the second, and a Unix shell neither. */
#define SHELL_PROBE "echo hclrun:%CD%:$PID"

enum {
    MAX_PROBE_OUTPUT = 64 << 10 /* a profile may print, but not without end */
};

typedef struct {
    Chain *chain;
    const JobCommand *command;
    JobResult *result;
    Sftp *sftp;
    const char *pattern; /* script_path */
    const ScriptLanguage *language;
    Str setup;
} Run;

static const ScriptLanguage *language_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && (!g_ascii_strcasecmp(dot, ".cmd") || !g_ascii_strcasecmp(dot, ".bat")))
        return &batch_language;
    return dot && !g_ascii_strcasecmp(dot, ".ps1") ? &powershell_language : NULL;
}

static const char *replace_rand(Arena *arena, const char *pattern, const char *with)
{
    GString *path = g_string_new(pattern);
    g_string_replace(path, "%RAND%", with, 0);
    return str_take(arena, path).ptr;
}

static bool check_job(Arena *arena, const Run *run)
{
    CommError *error = &run->result->error;
    if (chain_job(run->chain, 0)->sudo || run->command->pty)
        return comm_fail(error, COMM_PLATFORM, "%s cannot be used on a host that runs Windows",
                         run->command->pty ? "pty" : "sudo");

    /* No one way of quoting gets these through both shells. */
    const char *unsafe = strpbrk(replace_rand(arena, run->pattern, ""), "\"%!^&|<>;,=*?\r\n");
    return !unsafe ||
           comm_fail(error, COMM_PLATFORM, "script_path cannot hold '%c' on Windows", *unsafe);
}

static WindowsShell shell_that_said(Str output)
{
    Str unexpanded = STR("hclrun:%CD%:");
    size_t at = str_find(output, unexpanded);
    if (at != STR_NOT_FOUND) {
        Str rest = str_from(output, at + unexpanded.len);
        return rest.len && g_ascii_isdigit(rest.ptr[0]) ? SHELL_POWERSHELL : SHELL_UNKNOWN;
    }
    return str_find(output, STR(":$PID")) != STR_NOT_FOUND ? SHELL_CMD : SHELL_UNKNOWN;
}

static bool find_shell(Run *run)
{
    CommError *error = &run->result->error;
    Channel *channel = channel_open(run->chain, &(ChannelRequest){.command = SHELL_PROBE}, error);
    if (!channel)
        return false;
    channel_end_input(channel);
    while (!channel_has_ended(channel) && channel_wait(channel, NEVER, error) &&
           channel_peek(channel, STREAM_STDOUT).len < MAX_PROBE_OUTPUT)
        channel_consume(channel, STREAM_STDERR, channel_peek(channel, STREAM_STDERR).len);
    run->sftp->shell = shell_that_said(channel_peek(channel, STREAM_STDOUT));
    channel_close(channel);
    if (run->sftp->shell == SHELL_UNKNOWN)
        comm_fail(error, COMM_PLATFORM,
                  "the host's shell is neither cmd.exe nor PowerShell\n"
                  "If it is a Unix shell, leave target_platform at \"unix\".");
    return error->kind == COMM_OK;
}

static bool marks_entries(const JobCommand *command)
{
    return !command->are_scripts && command->stop_on_error && command->entry_count > 1;
}

typedef struct {
    Str *texts;
    size_t *entries; /* the one that each is part of */
    size_t count;
} Lines;

static Lines split_entries(Arena *arena, const JobCommand *command)
{
    Lines lines = {0};
    size_t entry_count = 0;

    for (size_t i = 0; i < command->entry_count; i++) {
        Str rest = command->entries[i], line = STR("");
        do {
            str_next(&rest, '\n', &line);
            ARENA_APPEND(arena, lines.texts, lines.count, line);
            ARENA_APPEND(arena, lines.entries, entry_count, i);
        } while (rest.len);
    }
    return lines;
}

static Str inline_script(Arena *arena, const ScriptLanguage *language, const JobCommand *command)
{
    Lines lines = split_entries(arena, command);
    GString *out = g_string_new(language->prologue);

    for (size_t first = 0, end, marked = SIZE_MAX; first < lines.count; first = end) {
        end = lines.count;
        if (marks_entries(command) && marked != lines.entries[first]) {
            marked = lines.entries[first];
            g_string_append_printf(out, "%s%zu%s", language->mark[0], marked, language->mark[1]);
        }
        if (command->stop_on_error) {
            end = first + language->count_statement(lines.texts + first, end - first);
            g_string_append(out, language->reset);
        }
        for (size_t i = first; i < end; i++) {
            str_append(out, lines.texts[i]);
            g_string_append_c(out, '\n');
        }
        language->append_check(out, command->valid_exit_codes,
                               end == lines.count ? 0 : command->valid_exit_code_count);
    }
    return str_take(arena, out);
}

static bool execute(Run *run, Launch launch, int *status)
{
    Arena *arena = run->sftp->arena;
    const ScriptLanguage *language = run->language;
    bool shell_is_cmd = run->sftp->shell == SHELL_CMD;
    uint64_t token;

    random_fill(&token, sizeof token);
    launch.token = str_printf(arena, "%016" PRIx64, token).ptr;

    CommandLine line = {
        .text =
            (shell_is_cmd ? language->run_from_cmd : language->run_from_powershell)(arena, launch),
        .token = launch.token,
        .shell_is_cmd = shell_is_cmd,
        .reports_pid = !shell_is_cmd || language->needs_powershell,
    };
    return windows_execute(arena, run->chain, &line, status);
}

/* PowerShell runs a relative path only if it starts with a dot. */
static const char *native_path(Arena *arena, const char *path)
{
    bool is_rooted = path[0] == '/' || path[0] == '.' || path[1] == ':';
    char *native = (char *)str_printf(arena, "%s%s", is_rooted ? "" : "./", path).ptr;
    return g_strdelimit(native, "/", '\\');
}

static void note_failed_entry(Run *run, const char *entry_path)
{
    guint64 entry = 0;
    Str number = str_copy(run->sftp->arena, str_trim(sftp_peek(run->sftp, entry_path)));
    if (g_ascii_string_to_unsigned(number.ptr, 10, 0, run->command->entry_count - 1, &entry, NULL))
        run->result->entry = (int)entry;
}

static void run_script(Run *run, Str text)
{
    Sftp *sftp = run->sftp;
    Arena *arena = sftp->arena;
    const ScriptLanguage *language = run->language;
    const char *script = sftp_path(sftp, replace_rand(arena, run->pattern, sftp_random_name(sftp)));
    const char *setup = str_printf(arena, "%s.setup%s", script, language->extension).ptr;
    const char *entry = str_printf(arena, "%s" ENTRY_FILE_SUFFIX, script).ptr;

    sftp_sweep_beside(sftp, script);
    if (sftp_put(sftp, script, language->encode(arena, text)) && run->setup.len)
        sftp_put(sftp, setup, language->encode(arena, run->setup));
    if (sftp_settle(sftp)) {
        Launch launch = {
            .script = native_path(arena, script),
            .setup = run->setup.len ? native_path(arena, setup) : NULL,
        };
        int status;
        if (execute(run, launch, &status) && !chain_exited(run->chain, status) &&
            marks_entries(run->command))
            note_failed_entry(run, entry);
    }

    const char *leftovers[] = {script, setup, entry};
    for (size_t i = 0; i < G_N_ELEMENTS(leftovers); i++)
        sftp_ignore(sftp, sftp_ask(sftp, SFTP_REMOVE, str_of(leftovers[i])));
}

static void run_entries(Run *run)
{
    const JobCommand *command = run->command;
    if (!command->are_scripts) {
        run_script(run, inline_script(run->sftp->arena, run->language, command));
        if (run->result->exit_code != -1 && !sftp_is_ok(run->sftp) && command->stop_on_error &&
            command->entry_count == 1)
            run->result->entry = 0;
        return;
    }
    for (size_t i = 0; i < command->entry_count && sftp_is_ok(run->sftp); i++) {
        run_script(run, command->entries[i]);
        if (!sftp_is_ok(run->sftp))
            run->result->entry = (int)i;
    }
}

static void run_command(Arena *arena, Run *run)
{
    CommError *error = &run->result->error;
    if (!run->language) {
        comm_fail(error, COMM_PLATFORM, "script_path must end in .cmd, .bat or .ps1 on Windows");
        return;
    }
    if (!check_job(arena, run) ||
        !run->language->write_setup(arena, run->command, &run->setup, error))
        return;
    run->sftp = sftp_open(run->chain);
    if (!run->sftp)
        return;
    if (run->sftp->shell != SHELL_UNKNOWN || find_shell(run))
        run_entries(run);

    /* The outcome is settled: a link that goes during the clean-up does not change it. */
    bool succeeded = error->kind == COMM_OK;
    if (run->command->expect_disconnect && run->result->began) {
        channel_retire_login(run->sftp->channel);
        succeeded |= error->kind == COMM_LOST;
    }
    sftp_close(run->sftp);
    if (succeeded) {
        comm_error_clear(error);
        run->result->entry = -1;
    }
}

/* Always with %RAND%, since steps on one host run side by side. */
static const char *script_pattern(Arena *arena, const char *chosen)
{
    if (!chosen || !*chosen)
        return DEFAULT_SCRIPT_PATH;
    const char *dot = strrchr(chosen, '.');
    if (!dot || strstr(chosen, "%RAND%"))
        return chosen;
    return str_printf(arena, "%.*s-%%RAND%%%s", (int)(dot - chosen), chosen, dot).ptr;
}

void windows_run(Chain *chain)
{
    const Job *job = chain_job(chain, 0);
    if (job->kind != JOB_REMOTE) {
        sftp_transfer(chain);
        return;
    }
    Arena *arena = arena_new();
    const char *pattern = script_pattern(arena, job->target->script_path);
    Run run = {
        .chain = chain,
        .command = &job->command,
        .result = chain_result(chain),
        .pattern = pattern,
        .language = language_of(pattern),
    };
    run_command(arena, &run);
    arena_free(arena);
}
