/* The other ways in which programs write a text: escaped, and in base64. */
#ifndef HCLRUN_MASK_ENCODINGS_H
#define HCLRUN_MASK_ENCODINGS_H

#include "mask/ranges.h"

/* No two tools escape the same characters, so a secret is not escaped in order to look for it.
 * Instead both it and the output are normalized to a form that all escapings share: without quotes
 * and backslashes, and if `decodes`, with %XX, \uXXXX, \xXX, \ooo and XML's &...; undone.
 *
 * The result is in `out`, and no longer than `text`. `origins`, unless NULL, gets the place in
 * `text` of each of its bytes. */
Str encoding_normalize(Str text, bool decodes, char *out, ByteRange *origins);

/* False if normalizing `text` would not change it. */
bool encoding_may_normalize(Str text);

/* The base64 of `text` when `shift` other bytes, 0 to 2, precede it, less the characters at either
 * end that also depend on its neighbours. */
Str encoding_base64(Arena *arena, Str text, size_t shift);

/* The run of base64, in either alphabet, that `part` of `text` lies in. */
ByteRange encoding_base64_run(Str text, ByteRange part);

/* Whether `line` ends as a line of wrapped base64 does, so that the next may go on with it. */
bool encoding_base64_is_wrapped(Str line);

#endif
