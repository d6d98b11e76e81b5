#include "base/unicode.h"

#include <utf8proc.h>

#define NFC_OPTIONS (UTF8PROC_STABLE | UTF8PROC_COMPOSE)

enum {
    /* Twice as many code points as the longest canonical decomposition has. */
    MAX_DECOMPOSITION = 8,
};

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

static int combining_class(utf8proc_int32_t code)
{
    return utf8proc_get_property(code)->combining_class;
}

static int by_combining_class(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return combining_class(*(const utf8proc_int32_t *)a) -
           combining_class(*(const utf8proc_int32_t *)b);
}

/* utf8proc_map would do all this, but it orders marks in quadratic time. GLib's sort is stable. */
static void decompose(Str text, GArray *codes)
{
    while (text.len) {
        utf8proc_int32_t parts[MAX_DECOMPOSITION];
        utf8proc_ssize_t count = utf8proc_decompose_char(
            (utf8proc_int32_t)unicode_next(&text), parts, G_N_ELEMENTS(parts), NFC_OPTIONS, NULL);
        g_assert(count > 0 && count <= MAX_DECOMPOSITION);
        g_array_append_vals(codes, parts, (guint)count);
    }
    utf8proc_int32_t *all = (void *)codes->data;
    for (guint start = 0, end; start < codes->len; start = end + 1) {
        for (end = start; end < codes->len && combining_class(all[end]);)
            end++;
        if (end - start > 1)
            g_qsort_with_data(all + start, (gint)(end - start), sizeof *all, by_combining_class,
                              NULL);
    }
}

G_GNUC_NO_INLINE static Str normalised(Arena *arena, Str text)
{
    if (!may_need_normalising(text))
        return text;

    /* It is encoded in place, and its terminator is room for the NUL. */
    g_autoptr(GArray) codes = g_array_new(true, false, sizeof(utf8proc_int32_t));
    decompose(text, codes);
    utf8proc_ssize_t length = utf8proc_reencode((void *)codes->data, codes->len, NFC_OPTIONS);
    Str normal = {codes->data, (size_t)length};
    return length < 0 || str_equal(normal, text) ? text : str_copy(arena, normal);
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
