/* Writing for people: colour, and text that cannot command the terminal. */
#ifndef HCLRUN_VIEWS_TERMINAL_H
#define HCLRUN_VIEWS_TERMINAL_H

#include "base/str.h"

#include <stdio.h>

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_RED "\033[1;31m"
#define STYLE_GREEN "\033[1;32m"
#define STYLE_YELLOW "\033[1;33m"
#define STYLE_CYAN "\033[36m"
#define STYLE_RESET "\033[0m"

/* `style`, or nothing if `color` is off. */
static inline const char *styled(bool color, const char *style)
{
    return color ? style : "";
}

/* Whether `stream` is a terminal that takes escape sequences. */
bool terminal_is_capable(FILE *stream);

/* Whether it is, and NO_COLOR is unset. */
bool terminal_has_color(FILE *stream);

/* Appends `text` with U+FFFD for invalid UTF-8 and for control characters other than tab and
 * newline. */
void terminal_append_unmasked(GString *out, Str text);

/* The same with its secrets masked. It suits any text but names and addresses, whose masking would
 * only give a secret away, and values that are masked already or were asked for by name. */
void terminal_append(GString *out, Str text);

/* Writes and empties `out`. */
void terminal_write(FILE *stream, GString *out);

/* Prints `question` and reads one line of standard input, not echoed if `hidden`. False at the end
 * of input. */
bool terminal_ask(Arena *arena, const char *question, bool hidden, Str *answer);

#endif
