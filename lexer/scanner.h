/* The patterns, which know nothing of nesting. lexer.c chooses the mode for each match. */
#ifndef HCLRUN_LEXER_SCANNER_H
#define HCLRUN_LEXER_SCANNER_H

#include "lexer/token.h"

typedef enum {
    SCAN_CODE,
    SCAN_QUOTED,
    SCAN_LINES, /* a heredoc or a bare template */
} ScanMode;

/* What scanner_next returns besides TokenKinds. Any brace is TOKEN_OPEN_OBJECT or _CLOSE_OBJECT. */
enum {
    LEXEME_UNICODE_NAME = TOKEN_KIND_COUNT, /* its characters are still to be checked */
    LEXEME_BAD_HEREDOC,
    LEXEME_SHORT_HEREDOC, /* <EOT at the end of a line, which may also be a comparison */
    LEXEME_ENDLESS_COMMENT,
};

typedef struct Scanner Scanner;

/* It works on a copy of `text`, from offset `start` on, and dies with `arena`. */
Scanner *scanner_new(Arena *arena, Str text, uint32_t start);

/* Skips blanks. The offsets mean nothing at TOKEN_END. */
int scanner_next(Scanner *scanner, ScanMode mode, uint32_t *start, uint32_t *end);

/* Gives back all of the last match but its first `length` bytes. */
void scanner_keep(Scanner *scanner, uint32_t length);

#endif
