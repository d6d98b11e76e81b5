#include "mask/escape_filter.h"

#include "base/unicode.h"

enum {
    BEL = 0x07,
    ESC = 0x1b,
    DEL = 0x7f,
};

static bool is_text(unsigned char byte)
{
    return (byte >= ' ' && byte != DEL) || byte == '\t' || byte == '\n' || byte == '\r';
}

/* Moves the filter past `byte`, and says whether that belongs to an escape sequence. */
static bool is_in_sequence(EscapeFilter *filter, unsigned char byte)
{
    if (byte == ESC) {
        filter->state = IN_ESCAPE;
        return true;
    }
    if (byte == '\n' || byte == '\r' || (byte > DEL && filter->state != IN_STRING))
        filter->state = IN_TEXT;

    switch (filter->state) {
    case IN_TEXT:
        return false;
    case IN_ESCAPE:
        if (byte == '[')
            filter->state = IN_CONTROL;
        else if (byte && strchr("]PX^_", byte))
            filter->state = IN_STRING;
        else if (byte >= '0')
            filter->state = IN_TEXT;
        break;
    case IN_CONTROL:
        if (byte >= '@')
            filter->state = IN_TEXT;
        break;
    case IN_STRING:
        if (byte == BEL)
            filter->state = IN_TEXT;
        break;
    }
    return true;
}

void escape_filter_strip(EscapeFilter *filter, GString *out, Str bytes)
{
    size_t start = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        unsigned char byte = (unsigned char)bytes.ptr[i];
        if (filter->state == IN_TEXT && is_text(byte))
            continue;
        if (is_in_sequence(filter, byte) || !is_text(byte)) {
            str_append(out, str_slice(bytes, start, i));
            start = i + 1;
        }
    }
    str_append(out, str_from(bytes, start));
}

void escape_filter_repair(GString *out, Str text)
{
    if (unicode_is_ascii(text)) {
        str_append(out, text);
        return;
    }
    while (text.len) {
        uint32_t code = unicode_next(&text);
        g_string_append_unichar(out, code >= 0x80 && code <= 0x9f ? REPLACEMENT_CHARACTER : code);
    }
}
