/* The formatter's two passes, and the list that goes from one to the other. */
#ifndef HCLRUN_EDITOR_PIECES_H
#define HCLRUN_EDITOR_PIECES_H

#include "lexer/token.h"

/* A token that need not come from the source. */
typedef struct {
    TokenKind kind;
    uint32_t spaces; /* before it */
    Str text;
    bool keeps_space; /* layout must not close the gap before it */
} Piece;

/* The tokens of a correct file, trivia included, with old spellings brought up to date. */
GArray *pieces_modernize(const Tokens *tokens);

/* Sets the `spaces` of every piece. */
void pieces_lay_out(Piece *pieces, size_t count);

#endif
