#include "base/json.h"

#include <inttypes.h>
#include <stdio.h>

static void new_line(JsonWriter *json)
{
    if (!json->pretty)
        return;
    g_string_append_c(json->out, '\n');
    for (int i = 0; i < json->depth; i++)
        str_append(json->out, STR("  "));
}

/* Writes whatever goes before a key or a value. */
static void separate(JsonWriter *json)
{
    if (!json->after_key && json->depth > 0) {
        if (json->needs_comma)
            g_string_append_c(json->out, ',');
        new_line(json);
    }
    json->after_key = false;
    json->needs_comma = true;
}

void json_open(JsonWriter *json, char bracket)
{
    separate(json);
    g_string_append_c(json->out, bracket);
    json->depth++;
    json->needs_comma = false;
}

void json_close(JsonWriter *json, char bracket)
{
    json->depth--;
    if (json->needs_comma)
        new_line(json);
    g_string_append_c(json->out, bracket);
    json->needs_comma = true;
}

static bool is_plain_ascii(unsigned char c)
{
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&';
}

/* Writes the first character of `text`, which is not plain ASCII, and returns its length. */
static size_t write_special(GString *out, Str text)
{
    static const char named[] = "\"\\\b\f\n\r\t", names[] = "\"\\bfnrt";
    gunichar c = (unsigned char)text.ptr[0];
    size_t length = 1;

    const char *found = memchr(named, (int)c, sizeof named - 1);
    if (found) {
        g_string_append_c(out, '\\');
        g_string_append_c(out, names[found - named]);
        return 1;
    }
    if (c >= 0x80) {
        c = g_utf8_get_char_validated(text.ptr, (gssize)MIN(text.len, 4));
        if (!g_unichar_validate(c)) {
            str_append(out, STR("\\ufffd"));
            return 1;
        }
        length = (size_t)(g_utf8_next_char(text.ptr) - text.ptr);
    }
    /* U+2028 and U+2029 end a line in older JavaScript. */
    if (c < 0x80 || c == 0x2028 || c == 0x2029)
        g_string_append_printf(out, "\\u%04x", c);
    else
        str_append(out, str_slice(text, 0, length));
    return length;
}

void json_string(JsonWriter *json, Str text)
{
    separate(json);
    g_string_append_c(json->out, '"');
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain_ascii((unsigned char)text.ptr[plain]))
            plain++;
        str_append(json->out, str_slice(text, 0, plain));
        text = str_from(text, plain ? plain : write_special(json->out, text));
    }
    g_string_append_c(json->out, '"');
}

void json_key(JsonWriter *json, Str name)
{
    json_string(json, name);
    g_string_append_c(json->out, ':');
    if (json->pretty)
        g_string_append_c(json->out, ' ');
    json->after_key = true;
}

void json_raw(JsonWriter *json, Str text)
{
    separate(json);
    str_append(json->out, text);
}

void json_int(JsonWriter *json, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    json_raw(json, str_of(digits));
}

void json_bool(JsonWriter *json, bool truth)
{
    json_raw(json, truth ? STR("true") : STR("false"));
}

void json_null(JsonWriter *json)
{
    json_raw(json, STR("null"));
}

void json_field(JsonWriter *json, const char *name, Str text)
{
    json_key(json, str_of(name));
    json_string(json, text);
}

void json_field_int(JsonWriter *json, const char *name, int64_t number)
{
    json_key(json, str_of(name));
    json_int(json, number);
}

void json_field_bool(JsonWriter *json, const char *name, bool truth)
{
    json_key(json, str_of(name));
    json_bool(json, truth);
}

void json_field_open(JsonWriter *json, const char *name, char bracket)
{
    json_key(json, str_of(name));
    json_open(json, bracket);
}

void json_field_strings(JsonWriter *json, const char *name, const Str *texts, size_t count)
{
    json_field_open(json, name, '[');
    for (size_t i = 0; i < count; i++)
        json_string(json, texts[i]);
    json_close(json, ']');
}
