#include "keys/armor.h"

#include "base/base64.h"
#include "base/unicode.h"
#include "keys/wire.h"

enum {
    PEM_LINE_LENGTH = 64
};

bool armor_clean(Str text, Str *clean, KeyError *error)
{
    if (text.len > MAX_KEY_TEXT)
        return key_fail(error, KEY_MALFORMED, "it is larger than the limit of %d KiB for a key",
                        MAX_KEY_TEXT >> 10);
    if (unicode_has_utf16_bom(text))
        return key_fail(error, KEY_MALFORMED, "it is saved as UTF-16; save it as UTF-8");
    if (str_has_nul(text))
        return key_fail(error, KEY_MALFORMED, "it is binary or UTF-16, and a key is UTF-8 text");

    text = str_trim(unicode_skip_bom(str_trim(text)));
    *clean = text;
    return text.len > 0 || key_fail(error, KEY_MALFORMED, "it is empty");
}

bool armor_next_line(Str *rest, Str *line)
{
    while (rest->len && g_ascii_isspace(rest->ptr[0]))
        *rest = str_from(*rest, 1);
    size_t end = 0;
    while (end < rest->len && rest->ptr[end] != '\n' && rest->ptr[end] != '\r')
        end++;
    *line = str_trim(str_slice(*rest, 0, end));
    *rest = str_from(*rest, end);
    return end > 0;
}

bool armor_decode(Arena *arena, Str text, Str *bytes)
{
    char *digits = arena_alloc(arena, text.len + 1, 1);
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++) {
        Str here = str_from(text, i);
        if (str_starts_with(here, STR("\\n")) || str_starts_with(here, STR("\\r")))
            i++;
        else if (!g_ascii_isspace(text.ptr[i]))
            digits[count++] = text.ptr[i];
    }
    return count > 0 && base64_decode(arena, (Str){digits, count}, bytes);
}

/* Moves the text before `marker` from `rest` to `before`, and drops the marker. */
static bool split_at(Str *rest, Str marker, Str *before)
{
    size_t at = str_find(*rest, marker);
    if (at == STR_NOT_FOUND)
        return false;
    *before = str_slice(*rest, 0, at);
    *rest = str_from(*rest, at + marker.len);
    return true;
}

static void take_headers(PemBlock *block)
{
    Str rest = block->body;
    Str line;
    Str name;
    while (armor_next_line(&rest, &line) && split_at(&line, STR(":"), &name)) {
        if (str_is(name, "DEK-Info"))
            block->dek_info = str_trim(line);
        block->body = rest;
    }
}

/* Goes by the markers and not by lines, so a key whose line breaks were lost still reads. */
bool pem_find(Str text, const char *suffix, PemBlock *block)
{
    Str skipped;
    *block = (PemBlock){0};
    while (split_at(&text, STR("-----BEGIN "), &skipped) &&
           split_at(&text, STR("-----"), &block->label)) {
        if (str_ends_with(block->label, str_of(suffix))) {
            block->is_whole = split_at(&text, STR("-----END "), &block->body);
            take_headers(block);
            return true;
        }
    }
    return false;
}

bool pem_decode(Arena *arena, const PemBlock *block, Str *bytes, KeyError *error)
{
    if (!block->is_whole)
        return key_fail(error, KEY_MALFORMED, "it is cut short: its END line is missing");
    return armor_decode(arena, block->body, bytes) ||
           key_fail(error, KEY_MALFORMED, "the text between its BEGIN and END lines is not base64");
}

Str pem_encode(Arena *arena, const char *label, Str bytes)
{
    GString *out = wire_buffer(arena);
    Str digits = base64_encode(arena, bytes);
    g_string_append_printf(out, "-----BEGIN %s-----\n", label);
    for (size_t at = 0; at < digits.len; at += PEM_LINE_LENGTH) {
        str_append(out, str_slice(digits, at, MIN(at + PEM_LINE_LENGTH, digits.len)));
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "-----END %s-----\n", label);
    return str_copy(arena, wire_written(out));
}
