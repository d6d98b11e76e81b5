#include "base/suggest.h"
#include "cli/options.h"
#include "views/diagnostics.h"
#include "views/masking.h"
#include "views/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_one_of(const char *word, const char *spellings)
{
    Str spelling;
    for (Str rest = str_of(spellings); str_next(&rest, ' ', &spelling);) {
        if (str_is(spelling, word))
            return true;
    }
    return false;
}

static bool is_help(const char *word)
{
    return is_one_of(word, "help -h -help --help");
}

/* Lists the commands whose names start with `prefix`. */
static void print_commands(FILE *stream, const char *prefix)
{
    fprintf(stream, "Usage: hclrun [-chdir=FOLDER] %sCOMMAND [flags] [arguments]\n\nCommands:\n",
            prefix);
    for (const Command *const *command = commands; *command; command++) {
        const char *summary = (*command)->summary;
        if (g_str_has_prefix((*command)->name, prefix))
            fprintf(stream, "  %-17s %.*s\n", (*command)->name, (int)strcspn(summary, "\n"),
                    summary);
    }
    fputs("\nEach command has its own page, for example:\n  hclrun apply -help\n", stream);
}

static const Command *command_named(const char *name)
{
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static bool is_group(const char *prefix)
{
    const Command *const *command = commands;
    while (*command && !g_str_has_prefix((*command)->name, prefix))
        command++;
    return *command;
}

/* What to do in place of a command that only Terraform has, or NULL. */
static const char *terraform_advice(const char *name)
{
    static const char *const advice[][2] = {
        {"force-unlock", "A lock ends with the process that holds it. -lock-timeout waits for it."},
        {"metadata", "\"hclrun functions\" lists the functions."},
        {"modules", "\"hclrun init\" lists the modules."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++) {
        if (strcmp(name, advice[i][0]) == 0)
            return advice[i][1];
    }
    return NULL;
}

static void report_unknown(const char *name, Diags *diags)
{
    Suggestion suggestion = suggest_for(str_of(name));
    for (const Command *const *command = commands; *command; command++)
        suggest_offer(&suggestion, str_of((*command)->name));
    Diag *diag = diag_error(diags, NO_SPAN, "There is no command \"%s\"", name);
    if (terraform_advice(name))
        diag_hint(diag, "%s", terraform_advice(name));
    else if (name[0] == '-')
        diag_hint(diag, "Flags follow the command. Only -chdir=FOLDER, with its =, comes before.");
    else if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "\"hclrun -help\" lists the commands.");
}

/* As in Terraform, TF_CLI_ARGS and TF_CLI_ARGS_<command> come before the flags that are typed. */
static bool parse_environment(const Command *command, const char *variable, Invocation *call)
{
    const char *text = getenv(variable);
    if (!text || str_trim(str_of(text)).len == 0)
        return true;
    char **words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, NULL)) {
        diag_error(&call->diags, NO_SPAN, "The quotes in %s do not pair up", variable);
        return false;
    }
    arena_defer(call->arena, (void (*)(void *))g_strfreev, words);
    return options_parse(command, words, call);
}

static int run_command(const Command *command, char **words, Invocation *call)
{
    g_autofree char *own = g_strdelimit(g_strconcat("TF_CLI_ARGS_", command->name, NULL), " ", '_');
    if (!parse_environment(command, "TF_CLI_ARGS", call) ||
        !parse_environment(command, own, call) || !options_parse(command, words, call))
        return EXIT_FAILURE;
    call->color = call->color && !flag_on(call, "no-color", false);

    if (flag_on(call, "help", false)) {
        g_autoptr(GString) page = g_string_new(NULL);
        options_help(page, command);
        terminal_write(stdout, page);
        return EXIT_SUCCESS;
    }
    return options_check_operands(command, call) ? command->run(call) : EXIT_FAILURE;
}

static int dispatch(char **words, Invocation *call)
{
    for (; *words && (g_str_has_prefix(*words, "-chdir=") || g_str_has_prefix(*words, "--chdir="));
         words++) {
        const char *folder = strchr(*words, '=') + 1;
        if (chdir(folder) != 0) {
            diag_error(&call->diags, NO_SPAN, "Cannot work in \"%s\": %s", folder,
                       g_strerror(errno));
            return EXIT_FAILURE;
        }
    }

    if (*words && words[1] && is_help(*words)) {
        /* "help plan" is "plan -help". */
        for (char **word = words; word[1]; word++)
            *word = word[1];
        words[g_strv_length(words) - 1] = (char *)"-help";
    }

    const char *group = *words ? str_printf(call->arena, "%s ", *words).ptr : "";
    if (*words && is_group(group))
        words++;
    else
        group = "";
    if (!*words || is_help(*words)) {
        print_commands(*words ? stdout : stderr, group);
        return *words ? EXIT_SUCCESS : EXIT_FAILURE;
    }

    const char *word = is_one_of(*words, "-v -version --version") ? "version" : *words;
    const char *name = str_printf(call->arena, "%s%s", group, word).ptr;
    const Command *command = command_named(name);
    if (command)
        return run_command(command, words + 1, call);
    report_unknown(name, &call->diags);
    return EXIT_FAILURE;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

static bool is_pipe(int fd)
{
    struct stat info;
    return fstat(fd, &info) == 0 && (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode));
}

/* A reader that has gone, such as head, has all that it wants. A write that failed earlier has left
 * its mark on the stream, but not its errno. */
static void finish_output(Diags *diags)
{
    if (fflush(stdout) != 0 && errno != EPIPE)
        diag_error(diags, NO_SPAN, "Cannot write the output: %s", g_strerror(errno));
    else if (ferror(stdout) && !is_pipe(STDOUT_FILENO))
        diag_error(diags, NO_SPAN, "Cannot write the output: the disk may be full");
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file size limit must fail a write, not end a run halfway. Unlike SIG_IGN,
     * a handler is not passed on to the programs that hclrun starts. */
    struct sigaction harmless = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &harmless, NULL);
    sigaction(SIGXFSZ, &harmless, NULL);

    g_autofree char *cwd = g_get_current_dir();
    Invocation call = {.arena = arena_new(), .cwd = cwd, .color = terminal_has_color(stdout)};
    call.secrets = secrets_new(call.arena);
    masking_start(call.secrets);
    int status = dispatch(argv + (argc > 0), &call);

    finish_output(&call.diags);
    if (!diagnostics_flush(&call.diags, call.color))
        status = EXIT_FAILURE;
    arena_free(call.arena);
    return status;
}
