/* What the console does with its input, whether that is typed or piped. */
#ifndef HCLRUN_CLI_CONSOLE_CONSOLE_H
#define HCLRUN_CLI_CONSOLE_CONSOLE_H

#include "cli/workdir_flags.h"
#include "views/explain/explanation.h"

typedef struct {
    Host *host;
    Scope *scope;
    const Config *config;
    const Workdir *workdir;
    ModuleInstance *root;
    bool prov; /* input is read as in a .prov file, since the folder has one */
    bool color;
    bool at_terminal; /* so a value's control characters are not written */
} Console;

/* False after an error. That of one declaration is only left in `call->diags`. */
bool console_open(Console *console, Invocation *call, Workdir *workdir);

/* An empty explanation, which draws on `workdir` and its evaluated `root`. */
Explanation workdir_explanation(Arena *arena, const Workdir *workdir, ModuleInstance *root);

/* As subject_parse. */
const Expr *console_parse(const Console *console, Evaluator *ev, Str text);

typedef enum {
    CONSOLE_ANSWERED,
    CONSOLE_FAILED,
    CONSOLE_EXIT,
} ConsoleOutcome;

/* Appends the answer, without a last newline, to `out`. Errors go to standard error. */
ConsoleOutcome console_answer(const Console *console, Str input, GString *out);

/* The names, sorted, that the end of `line` is the start of. `*typed` is how long that start is. */
GPtrArray *console_complete(const Console *console, Str line, size_t *typed);

/* Reads and answers at the terminal until the user leaves. */
void console_interact(const Console *console);

#endif
