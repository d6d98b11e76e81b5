/* Identifiers are Unicode's (UAX #31), with `_` at the start and `-` after it. */
#include "lexer/lexer.h"

#include "base/unicode.h"

static bool starts_identifier(uint32_t c)
{
    if (c < 0x80)
        return g_ascii_isalpha(c) || c == '_';
    bool grandfathered =
        c == 0x1885 || c == 0x1886 || c == 0x2118 || c == 0x212e || c == 0x309b || c == 0x309c;
    return g_unichar_isalpha(c) || g_unichar_type(c) == G_UNICODE_LETTER_NUMBER || grandfathered;
}

static bool continues_identifier(uint32_t c)
{
    if (c < 0x80)
        return g_ascii_isalnum(c) || c == '_' || c == '-';
    GUnicodeType type = g_unichar_type(c);
    bool grandfathered = c == 0xb7 || c == 0x387 || (c >= 0x1369 && c <= 0x1371) || c == 0x19da;
    return starts_identifier(c) || type == G_UNICODE_DECIMAL_NUMBER ||
           type == G_UNICODE_NON_SPACING_MARK || type == G_UNICODE_SPACING_MARK ||
           type == G_UNICODE_CONNECT_PUNCTUATION || grandfathered;
}

size_t identifier_length(Str text)
{
    size_t length = 0;
    for (Str rest = text; rest.len; length = text.len - rest.len) {
        uint32_t c = unicode_next(&rest);
        if (!(length ? continues_identifier(c) : starts_identifier(c)))
            break;
    }
    return length;
}
