/* A set of short texts, which can be looked for at every byte of a command's output. */
#ifndef HCLRUN_MASK_SUBSTRING_SET_H
#define HCLRUN_MASK_SUBSTRING_SET_H

#include "base/str.h"

enum {
    MIN_SUBSTRING = 4,
    MAX_SUBSTRING = 64,
};

typedef struct SubstringSet SubstringSet;

SubstringSet *substring_set_new(Arena *arena);

/* Adds substrings of `length` that together cover `text`, or a shorter `text` as it is. Neither
 * length is below MIN_SUBSTRING. Returns whether any was new. */
bool substring_set_cover(SubstringSet *set, Str text, size_t length);

/* The first offset from `from` on, and before `end`, at which a member starts; or `end`. `*length`
 * is that of the longest one there. */
size_t substring_set_find(const SubstringSet *set, Str text, size_t from, size_t end,
                          size_t *length);

/* False if no member starts with `text`, which is no shorter than MIN_SUBSTRING. */
bool substring_set_may_start_with(const SubstringSet *set, Str text);

#endif
