/* What the layout says of a text's nesting. It is asked only once the brackets have failed to pair
 * up. A line is given by the offset of its start. */
#ifndef HCLRUN_LEXER_LINES_H
#define HCLRUN_LEXER_LINES_H

#include "base/str.h"

#include <stdint.h>

typedef struct {
    uint32_t indent;
    char lead; /* the first character after that; NUL for a blank line or a comment */
} LineStart;

uint32_t line_indent(Str text, uint32_t line);
LineStart line_start(Str text, uint32_t line);

/* Whether it starts, with no indentation, a block of a type that belongs in no other. */
bool line_is_top_header(Str text, uint32_t line);

/* The lines of code from one on that are indented by more than some amount. */
typedef struct {
    bool present;
    char closer; /* that starts the line after them, if that has just this amount; or NUL */
} Indented;

Indented lines_indented(Str text, uint32_t line, uint32_t indent);

#endif
