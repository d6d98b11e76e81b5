#include "base/base64.h"

Str base64_encode(Arena *arena, Str bytes)
{
    char *text = arena_alloc(arena, bytes.len / 3 + 3, 4);
    int state = 0;
    int pending = 0;
    size_t length = 0;
    if (bytes.len)
        length = g_base64_encode_step((const guchar *)bytes.ptr, bytes.len, FALSE, text, &state,
                                      &pending);
    length += g_base64_encode_close(FALSE, text + length, &state, &pending);
    return (Str){text, length};
}

/* GLib's decoder skips whatever it does not know, so junk has to be found first. */
static bool is_base64(Str text)
{
    size_t digits = 0;
    size_t padding = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '=')
            padding++;
        else if (padding == 0 && (g_ascii_isalnum(c) || c == '+' || c == '/'))
            digits++;
        else if (c != '\r' && c != '\n')
            return false;
    }
    return padding <= 2 && (digits + padding) % 4 == 0;
}

bool base64_decode(Arena *arena, Str text, Str *bytes)
{
    if (!is_base64(text))
        return false;
    guchar *decoded = arena_alloc(arena, text.len / 4 + 2, 3);
    int state = 0;
    guint pending = 0;
    size_t length =
        text.len ? g_base64_decode_step(text.ptr, text.len, decoded, &state, &pending) : 0;
    *bytes = (Str){(const char *)decoded, length};
    return true;
}

Str hex_encode(Arena *arena, Str bytes)
{
    static const char digits[] = "0123456789abcdef";
    char *text = arena_alloc(arena, bytes.len + 1, 2);
    for (size_t i = 0; i < bytes.len; i++) {
        text[2 * i] = digits[(unsigned char)bytes.ptr[i] >> 4];
        text[2 * i + 1] = digits[bytes.ptr[i] & 15];
    }
    return (Str){text, 2 * bytes.len};
}
