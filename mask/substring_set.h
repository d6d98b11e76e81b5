/* A set of short texts, which can be looked for at every byte of a command's output. */
#ifndef HCLRUN_MASK_SUBSTRING_SET_H
#define HCLRUN_MASK_SUBSTRING_SET_H

#include "base/str.h"

enum {
    MIN_PIECE = 4,
    MAX_PIECE = 64,
};

typedef struct Pieces Pieces;

Pieces *pieces_new(Arena *arena);

/* Adds pieces of `length` that together cover `text`, or a shorter `text` as it is. Neither length
 * is below MIN_PIECE. Returns whether any piece was new. */
bool pieces_cover(Pieces *pieces, Str text, size_t length);

/* The first offset from `from` on, and before `end`, at which a piece starts; or `end`. `*length`
 * is that of the longest one there. */
size_t pieces_find(const Pieces *pieces, Str text, size_t from, size_t end, size_t *length);

#endif
