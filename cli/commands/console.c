#include "cli/console/console.h"
#include "parser/parse.h"
#include "views/diagnostics.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Each added line has the input scanned again. Past this many, it takes all that is left. */
enum {
    MAX_LINES_TRIED = 1000
};

/* Takes lines off `rest` until they make a whole input. */
static Str next_input(const Console *console, Str *rest)
{
    Str all = *rest;
    Str line;
    for (int lines = 0; lines < MAX_LINES_TRIED && str_next(rest, '\n', &line); lines++) {
        Str input = str_slice(all, 0, all.len - rest->len);
        if (!parse_wants_more(input, console->prov))
            return input;
    }
    rest->len = 0;
    return all;
}

/* As in Terraform, only the last answer is printed, and an error or `exit` ends it with none. */
static int run_piped(const Console *console, Invocation *call)
{
    Str rest;
    if (!stdin_read(call->arena, &rest)) {
        diag_error(&call->diags, NO_SPAN, "Cannot read standard input: %s", file_error(errno));
        return EXIT_FAILURE;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    while (rest.len) {
        Str input = next_input(console, &rest);
        if (str_trim(input).len == 0)
            continue;
        ConsoleOutcome outcome = console_answer(console, input, g_string_truncate(out, 0));
        if (outcome != CONSOLE_ANSWERED)
            return outcome == CONSOLE_EXIT ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    terminal_write(stdout, g_string_append_c(out, '\n'));
    return EXIT_SUCCESS;
}

static int run_console(Invocation *call)
{
    Workdir workdir;
    Console console = {0};
    int status = flags_workdir(call, NULL, &workdir) && console_open(&console, call, &workdir)
                     ? EXIT_SUCCESS
                     : EXIT_FAILURE;
    if (status == EXIT_SUCCESS)
        diagnostics_flush(&call->diags, call->color);
    console.at_terminal = isatty(STDOUT_FILENO);
    if (status == EXIT_SUCCESS && isatty(STDIN_FILENO))
        console_interact(&console);
    else if (status == EXIT_SUCCESS)
        status = run_piped(&console, call);
    workdir_close(&workdir);
    return status;
}

static const Option options[] = {
    {"plan", NULL, "Make a plan first, and see resources as it would leave them."},
    {0},
};

const Command command_console = {
    .name = "console",
    .summary = "Evaluate expressions, with the configuration's names and the state's values.",
    .example = "echo 'cidrsubnet(\"10.0.0.0/16\", 8, 2)' | hclrun console",
    .options = {options, variable_options, external_options, state_options, lock_options},
    .run = run_console,
};
