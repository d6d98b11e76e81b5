/* UTF-8, normal form and user-perceived characters. */
#ifndef HCLRUN_BASE_UNICODE_H
#define HCLRUN_BASE_UNICODE_H

#include "base/str.h"

#include <stdint.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

bool unicode_is_ascii(Str text);

/* The length of the longest prefix that is UTF-8. NUL is allowed; surrogates are not. */
size_t unicode_valid_length(Str text);

static inline bool unicode_is_valid(Str text)
{
    return unicode_valid_length(text) == text.len;
}

/* What some editors put at the start of a UTF-8 file. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The length of the byte order mark that `text` starts with, or 0. */
size_t unicode_bom_length(Str text);

static inline Str unicode_skip_bom(Str text)
{
    return str_from(text, unicode_bom_length(text));
}

/* Of either byte order. */
bool unicode_has_utf16_bom(Str text);

/* Whether it starts as UTF-16 does: with its mark, or with two ASCII characters. */
bool unicode_is_utf16(Str text);

/* Takes a code point off `rest`, which is not empty. A stray byte gives REPLACEMENT_CHARACTER. */
uint32_t unicode_next(Str *rest);

/* `text` itself if it is UTF-8, or a copy with each stray byte as REPLACEMENT_CHARACTER. */
Str unicode_repair(Arena *arena, Str text);

/* The rest take valid UTF-8. */

/* `text` itself if it is in NFC, or a normalised copy that is followed by a NUL. */
Str unicode_nfc(Arena *arena, Str text);

/* Takes a grapheme cluster off `rest`, which is not empty. */
Str unicode_next_grapheme(Str *rest);

size_t unicode_grapheme_count(Str text);

#endif
