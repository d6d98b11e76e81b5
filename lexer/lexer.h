/* Text to tokens. */
#ifndef HCLRUN_LEXER_LEXER_H
#define HCLRUN_LEXER_LEXER_H

#include "lexer/token.h"

enum {
    /* Of blocks, brackets and strings together. It bounds recursive walks of blocks. */
    MAX_NESTING = 512,
    /* About 50 MB of usual configuration. It keeps one file's tree near a gigabyte. */
    MAX_TOKENS = 10 * 1000 * 1000,
};

typedef enum {
    SYNTAX_FILE,
    SYNTAX_EXPRESSION,
    SYNTAX_TEMPLATE,
} Syntax;

/* Fills in `tokens`, whose first fields the caller has set and which tokens_clear releases.
 * `trivia` keeps comments, and newlines that mean nothing. */
void lexer_run(Tokens *tokens, Syntax syntax, bool trivia);

/* The length of the identifier that `text` starts with, or 0. */
size_t identifier_length(Str text);

#endif
