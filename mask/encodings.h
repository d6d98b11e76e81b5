/* The other ways in which programs write a text: escaped, and in base64. */
#ifndef HCLRUN_MASK_ENCODINGS_H
#define HCLRUN_MASK_ENCODINGS_H

#include "base/str.h"

typedef struct {
    size_t start, end;
} Stretch;

/* No two tools escape the same characters, so a secret is not escaped in order to look for it.
 * Instead both it and the output are reduced to a form that all spellings share: without quotes
 * and backslashes, and if `decodes`, with %XX, \uXXXX, \xXX, \ooo and XML's &...; undone.
 *
 * The result is in `out`, and no longer than `text`. `origins`, unless NULL, gets the place in
 * `text` of each of its bytes. */
Str encoding_reduce(Str text, bool decodes, char *out, Stretch *origins);

/* False if reducing `text` would not change it. */
bool encoding_may_reduce(Str text);

/* What `text` alone decides of the base64 of a whole in which `shift` bytes, 0 to 2, precede it. */
Str encoding_base64(Arena *arena, Str text, size_t shift);

/* The run of base64, in either alphabet, that `part` of `text` lies in. */
Stretch encoding_base64_run(Str text, Stretch part);

#endif
