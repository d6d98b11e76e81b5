/* For the small languages inside strings. Each call takes what it matched off `rest`. */
#ifndef HCLRUN_FUNCS_SCAN_H
#define HCLRUN_FUNCS_SCAN_H

#include "base/unicode.h"

/* The next byte, or -1 at the end. */
static inline int scan_peek(Str rest)
{
    return rest.len ? (unsigned char)rest.ptr[0] : -1;
}

static inline Str scan_bytes(Str *rest, size_t count)
{
    Str taken = str_slice(*rest, 0, count);
    *rest = str_from(*rest, count);
    return taken;
}

static inline bool scan_char(Str *rest, char c)
{
    return scan_peek(*rest) == (unsigned char)c && scan_bytes(rest, 1).len;
}

static inline bool scan_text(Str *rest, const char *text)
{
    return str_starts_with(*rest, str_of(text)) && scan_bytes(rest, strlen(text)).len;
}

static inline Str scan_code_point(Str *rest)
{
    if (scan_peek(*rest) < 0x80)
        return scan_bytes(rest, 1);
    Str after = *rest;
    unicode_next(&after);
    return scan_bytes(rest, rest->len - after.len);
}

/* As many bytes as are among `accepted`. */
static inline Str scan_span(Str *rest, const char *accepted)
{
    size_t count = 0;
    while (count < rest->len && rest->ptr[count] && strchr(accepted, rest->ptr[count]))
        count++;
    return scan_bytes(rest, count);
}

/* Returns how many decimal digits there were. `number` stops growing at `ceiling`. */
static inline size_t scan_number(Str *rest, int ceiling, int *number)
{
    size_t count = 0;
    int sum = 0;
    for (; count < rest->len && rest->ptr[count] >= '0' && rest->ptr[count] <= '9'; count++)
        sum = MIN(sum * 10 + (rest->ptr[count] - '0'), ceiling);
    *number = sum;
    return scan_bytes(rest, count).len;
}

/* Counts from 1. */
static inline size_t line_number(Str text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < MIN(offset, text.len); i++)
        line += text.ptr[i] == '\n';
    return line;
}

#endif
