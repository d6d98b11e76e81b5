/* What the console does with its input, whether that is typed or piped. */
#ifndef HCLRUN_CLI_CONSOLE_H
#define HCLRUN_CLI_CONSOLE_H

#include "config/config.h"
#include "eval/eval.h"

typedef struct {
    Host *host;
    Scope *scope;
    const Module *module; /* whose names are completed */
    bool prov;            /* input is read as in a .prov file */
    bool color;
} Console;

/* Parses `text`, and checks every reference in it, as validate would those in a file. NULL after an
 * error. The tree lives in `ev->arena`. */
const Expr *console_parse(const Console *console, Evaluator *ev, Str text);

typedef enum {
    CONSOLE_ANSWERED,
    CONSOLE_FAILED,
    CONSOLE_EXIT,
} ConsoleOutcome;

/* Appends the answer, without a last newline, to `out`. Errors go to standard error. */
ConsoleOutcome console_answer(const Console *console, Str input, GString *out);

#endif
