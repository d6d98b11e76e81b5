#include "mask/encodings.h"

#include "base/base64.h"

typedef struct {
    size_t length; /* of the escape; 0 if there is none */
    gunichar code;
    bool is_byte; /* rather than a character */
} Escape;

/* `prefix`, and then from `least` to `most` digits. */
static Escape read_number(Str text, const char *prefix, int base, size_t least, size_t most)
{
    size_t start = strlen(prefix), end = start;
    gunichar code = 0;

    if (!str_starts_with(text, str_of(prefix)))
        return (Escape){0};
    for (; end < MIN(text.len, start + most); end++) {
        int digit = g_ascii_xdigit_value(text.ptr[end]);
        if (digit < 0 || digit >= base)
            break;
        code = code * (gunichar)base + (gunichar)digit;
    }
    return (Escape){end - start >= least ? end : 0, code};
}

static Escape read_backslash(Str text)
{
    Escape escape = read_number(text, "\\u", 16, 4, 4);
    Escape low = read_number(str_from(text, escape.length), "\\u", 16, 4, 4);

    if (escape.length && low.length && escape.code >> 10 == 0xd800 >> 10)
        return (Escape){escape.length + low.length,
                        0x10000 + ((escape.code & 0x3ff) << 10 | (low.code & 0x3ff))};
    if (escape.length)
        return escape;
    escape = read_number(text, "\\x", 16, 2, 2);
    if (!escape.length)
        escape = read_number(text, "\\", 8, 3, 3);
    return (Escape){escape.length, escape.code, true};
}

static Escape read_entity(Str text)
{
    static const struct {
        Str name;
        gunichar code;
    } named[] = {{STR_INIT("&amp;"), '&'},
                 {STR_INIT("&lt;"), '<'},
                 {STR_INIT("&gt;"), '>'},
                 {STR_INIT("&quot;"), '"'},
                 {STR_INIT("&apos;"), '\''}};

    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        if (str_starts_with(text, named[i].name))
            return (Escape){named[i].name.len, named[i].code};
    }
    Escape escape = read_number(text, "&#x", 16, 1, 6);
    if (!escape.length)
        escape = read_number(text, "&#", 10, 1, 7);
    bool ends = escape.length && str_starts_with(str_from(text, escape.length), STR(";"));
    return (Escape){ends ? escape.length + 1 : 0, escape.code};
}

static Escape read_escape(Str text)
{
    switch (text.ptr[0]) {
    case '%': {
        Escape escape = read_number(text, "%", 16, 2, 2);
        return (Escape){escape.length, escape.code, true};
    }
    case '\\':
        return read_backslash(text);
    case '&':
        return read_entity(text);
    default:
        return (Escape){0};
    }
}

/* What stands for `byte` in the normal form; NUL for nothing. */
static char normalize_byte(char byte)
{
    switch (byte) {
    case '\\':
    case '\'':
    case '"':
        return '\0';
    case '+': /* a space, in a form's fields */
        return ' ';
    case '\t': /* as \t comes out */
        return 't';
    default:
        return byte;
    }
}

Str encoding_normalize(Str text, bool decodes, char *out, ByteRange *origins)
{
    size_t length = 0;

    for (size_t at = 0, end; at < text.len; at = end) {
        Escape escape = decodes ? read_escape(str_from(text, at)) : (Escape){0};
        char bytes[6] = {(char)(escape.length ? (int)escape.code : text.ptr[at])};
        int count = escape.length && !escape.is_byte ? g_unichar_to_utf8(escape.code, bytes) : 1;

        end = at + MAX(escape.length, 1);
        for (int i = 0; i < count; i++) {
            out[length] = normalize_byte(bytes[i]);
            if (origins)
                origins[length] = (ByteRange){at, end};
            length += out[length] != '\0';
        }
    }
    return (Str){out, length};
}

bool encoding_may_normalize(Str text)
{
    for (const char *special = "\\'\"+\t%&"; text.len && *special; special++) {
        if (memchr(text.ptr, *special, text.len))
            return true;
    }
    return false;
}

Str encoding_base64(Arena *arena, Str text, size_t shift)
{
    char *bytes = ARENA_ARRAY(arena, char, shift + text.len);
    memcpy(bytes + shift, text.ptr, text.len);
    Str whole = {bytes, shift + text.len};
    return str_slice(base64_encode(arena, whole), (shift * 8 + 5) / 6, whole.len * 8 / 6);
}

static bool is_base64(char c)
{
    return g_ascii_isalnum(c) || c == '+' || c == '/' || c == '-' || c == '_';
}

ByteRange encoding_base64_run(Str text, ByteRange part)
{
    while (part.start && is_base64(text.ptr[part.start - 1]))
        part.start--;
    while (part.end < text.len && is_base64(text.ptr[part.end]))
        part.end++;
    while (part.end < text.len && text.ptr[part.end] == '=')
        part.end++;
    return part;
}

/* Tools wrap it at 60 to 76 characters. A hash or a path seldom has both cases. */
bool encoding_base64_is_wrapped(Str line)
{
    enum {
        MIN_WIDTH = 56
    };
    bool has_upper = false, has_lower = false;
    for (size_t i = 1; i <= MIN_WIDTH; i++) {
        if (i > line.len || !is_base64(line.ptr[line.len - i]))
            return false;
        has_upper |= g_ascii_isupper(line.ptr[line.len - i]);
        has_lower |= g_ascii_islower(line.ptr[line.len - i]);
    }
    return has_upper && has_lower;
}
