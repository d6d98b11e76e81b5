/* Asks this machine's shells whether a script parses. With -n, they run none of it. */
#ifndef HCLRUN_ANALYSIS_SHELL_PARSER_H
#define HCLRUN_ANALYSIS_SHELL_PARSER_H

#include "analysis/analysis.h"

typedef enum {
    DIALECT_SH, /* which on some hosts is bash, so whatever either accepts is right */
    DIALECT_BASH,
} Dialect;

typedef enum {
    SHELL_ACCEPTS, /* or there is no shell to ask */
    SHELL_UNCLOSED_QUOTE,
    SHELL_UNFINISHED, /* the text ends within a command */
    SHELL_UNEXPECTED,
} ShellVerdictKind;

typedef struct {
    ShellVerdictKind kind;
    uint32_t line; /* from 1 */
    char message[120];
} ShellVerdict;

/* Whether `script`, which is whole lines, is known to be right without asking. If not, it waits
 * for shell_parse_waiting. */
bool shell_accepts_or_waits(ShellCache *cache, Dialect dialect, Str script);

/* Asks about the waiting scripts together, which spares shell_parse a process for each. */
void shell_parse_waiting(ShellCache *cache);

ShellVerdict shell_parse(ShellCache *cache, Dialect dialect, Str script);

/* The line of the mistake. A shell names the last, if something is left open. */
uint32_t shell_blame(ShellCache *cache, Dialect dialect, Str script, const ShellVerdict *verdict);

/* Drops what has not been asked about since the last call. */
void shell_cache_sweep(ShellCache *cache);

#endif
