#include "base/unicode.h"

#include <stdlib.h>
#include <utf8proc.h>

static size_t ascii_length(Str text)
{
    size_t length = 0;
    for (uint64_t word; text.len - length >= sizeof word; length += sizeof word) {
        memcpy(&word, text.ptr + length, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    while (length < text.len && !(text.ptr[length] & 0x80))
        length++;
    return length;
}

/* Every string and name is asked this, and most are short. Two reads that overlap cover one. */
bool unicode_is_ascii(Str text)
{
    if (text.len < sizeof(uint32_t))
        return !text.len ||
               !((text.ptr[0] | text.ptr[text.len / 2] | text.ptr[text.len - 1]) & 0x80);
    uint32_t all, word;
    memcpy(&all, text.ptr + text.len - sizeof all, sizeof all);
    for (size_t i = 0; i + sizeof word < text.len; i += sizeof word) {
        memcpy(&word, text.ptr + i, sizeof word);
        all |= word;
    }
    return !(all & 0x80808080U);
}

/* The length of the first code point, or a negative number. */
static utf8proc_ssize_t decode(Str text, utf8proc_int32_t *code)
{
    return utf8proc_iterate((const utf8proc_uint8_t *)text.ptr, (utf8proc_ssize_t)text.len, code);
}

size_t unicode_valid_length(Str text)
{
    size_t length = 0;
    while ((length += ascii_length(str_from(text, length))) < text.len) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = decode(str_from(text, length), &code);
        if (size < 0)
            break;
        length += (size_t)size;
    }
    return length;
}

size_t unicode_bom_length(Str text)
{
    return str_starts_with(text, STR(BYTE_ORDER_MARK)) ? STR(BYTE_ORDER_MARK).len : 0;
}

bool unicode_has_utf16_bom(Str text)
{
    return str_starts_with(text, STR("\xff\xfe")) || str_starts_with(text, STR("\xfe\xff"));
}

bool unicode_is_utf16(Str text)
{
    return unicode_has_utf16_bom(text) ||
           (text.len >= 4 && ((!text.ptr[0] && !text.ptr[2]) || (!text.ptr[1] && !text.ptr[3])));
}

uint32_t unicode_next(Str *rest)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t size = decode(*rest, &code);
    *rest = str_from(*rest, size < 0 ? 1 : (size_t)size);
    return size < 0 ? REPLACEMENT_CHARACTER : (uint32_t)code;
}

Str unicode_repair(Arena *arena, Str text)
{
    if (unicode_is_valid(text))
        return text;
    GString *out = g_string_sized_new(text.len);
    while (text.len)
        g_string_append_unichar(out, unicode_next(&text));
    return str_take(arena, out);
}

/* Whether it neither decomposes nor joins the character before it, as marks and Hangul's letters
 * do. Some letters of the rare scripts before the emoji join too. */
static bool is_inert(uint32_t code)
{
    if (code < 0x300)
        return true;
    const utf8proc_property_t *property = utf8proc_get_property((int32_t)code);
    return property->category != UTF8PROC_CATEGORY_MN &&
           property->category != UTF8PROC_CATEGORY_MC &&
           (property->decomp_seqindex == UINT16_MAX || property->decomp_type) &&
           (code < 0x1100 || code > 0x11ff) && (code < 0x10000 || code >= 0x1f000);
}

static bool may_need_normalising(Str text)
{
    while ((text = str_from(text, ascii_length(text))).len)
        if (!is_inert(unicode_next(&text)))
            return true;
    return false;
}

G_GNUC_NO_INLINE static Str normalised(Arena *arena, Str text)
{
    if (!may_need_normalising(text))
        return text;

    utf8proc_uint8_t *bytes;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text.ptr, (utf8proc_ssize_t)text.len, &bytes,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    if (length < 0)
        return text;
    Str normal = {(const char *)bytes, (size_t)length};
    if (!str_equal(normal, text))
        text = str_copy(arena, normal);
    free(bytes);
    return text;
}

Str unicode_nfc(Arena *arena, Str text)
{
    return unicode_is_ascii(text) ? text : normalised(arena, text);
}

Str unicode_next_grapheme(Str *rest)
{
    Str text = *rest;
    if (text.ptr[0] != '\r' && unicode_is_ascii(str_slice(text, 0, MIN(text.len, 2)))) {
        *rest = str_from(text, 1);
        return str_slice(text, 0, 1);
    }

    utf8proc_int32_t state = 0;
    uint32_t last = unicode_next(rest);
    for (Str ahead = *rest; ahead.len; *rest = ahead) {
        uint32_t next = unicode_next(&ahead);
        if (utf8proc_grapheme_break_stateful((int32_t)last, (int32_t)next, &state))
            break;
        last = next;
    }
    return str_slice(text, 0, text.len - rest->len);
}

size_t unicode_grapheme_count(Str text)
{
    if (text.len == 0 || (unicode_is_ascii(text) && !memchr(text.ptr, '\r', text.len)))
        return text.len;
    size_t count = 0;
    for (; text.len; count++)
        unicode_next_grapheme(&text);
    return count;
}
