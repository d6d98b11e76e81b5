/* Base64 with the standard alphabet and padding (RFC 4648), and hexadecimal. Results are followed
 * by a NUL. */
#ifndef HCLRUN_BASE_BASE64_H
#define HCLRUN_BASE_BASE64_H

#include "base/str.h"

Str base64_encode(Arena *arena, Str bytes);

/* Skips CR and LF, as Terraform does. False for any other stray character, or wrong padding. */
bool base64_decode(Arena *arena, Str text, Str *bytes);

/* In lower case. */
Str hex_encode(Arena *arena, Str bytes);

#endif
