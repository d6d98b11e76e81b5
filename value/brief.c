/* Values on one short line, for messages. */
#include "value/print.h"

#include "base/unicode.h"
#include "value/number.h"

enum {
    /* Even with no room left, a string or number shows enough to be recognised. */
    MIN_SHOWN = 12,
    DESCRIBED_WIDTH = 60,
};

/* `limit` is the length at which `out` is full. */
static size_t room(const GString *out, size_t limit)
{
    return limit > out->len + MIN_SHOWN ? limit - out->len : MIN_SHOWN;
}

static void append_string(GString *out, Str text, size_t limit)
{
    Str rest = text;
    for (size_t left = room(out, limit); left > 0 && rest.len; left--)
        unicode_next(&rest);
    print_quoted(out, str_slice(text, 0, text.len - rest.len));
    if (rest.len)
        g_string_insert(out, (gssize)out->len - 1, "...");
}

static void append_key(GString *out, Str key, size_t limit)
{
    bool bare = key.len > 0 && key.len <= room(out, limit) && !g_ascii_isdigit(key.ptr[0]);
    for (size_t i = 0; bare && i < key.len; i++)
        bare = g_ascii_isalnum(key.ptr[i]) || key.ptr[i] == '_';
    if (bare)
        str_append(out, key);
    else
        append_string(out, key, limit);
    g_string_append(out, " = ");
}

static void append_brief(GString *out, const Value *value, size_t limit);

static void append_items(GString *out, const Value *value, size_t limit)
{
    bool mapping = type_is_mapping(value->type);
    g_string_append(out, !mapping ? "[" : value->length ? "{ " : "{");
    for (size_t i = 0; i < value->length; i++) {
        g_string_append(out, i ? ", " : "");
        if (out->len >= limit) {
            g_string_append_printf(out, "... %zu more", value->length - i);
            break;
        }
        if (mapping)
            append_key(out, value->keys[i], limit);
        append_brief(out, value->items[i], limit);
    }
    g_string_append(out, !mapping ? "]" : value->length ? " }" : "}");
}

static void append_brief(GString *out, const Value *value, size_t limit)
{
    if (!value_is_known(value) || value_is_sensitive(value)) {
        value_print(out, value, 0);
    } else if (value_is_null(value)) {
        g_string_append(out, "null");
    } else if (value->type->kind == TYPE_STRING) {
        append_string(out, value_text(value), limit);
    } else if (value_has_items(value)) {
        append_items(out, value, limit);
    } else {
        size_t end = out->len + room(out, limit);
        value_print(out, value, 0);
        if (out->len > end)
            g_string_append(g_string_truncate(out, end), "...");
    }
}

Str value_brief(Arena *arena, const Value *value, size_t width)
{
    GString *out = g_string_new(NULL);
    append_brief(out, value, width);
    return str_take(arena, out);
}

Str value_describe(Arena *arena, const Value *value)
{
    bool typed = value->type->kind != TYPE_DYNAMIC;
    const char *type = type_name(arena, value->type).ptr;
    if (value_is_sensitive(value))
        return str_printf(arena, "%s %s",
                          value->flags & VALUE_SENSITIVE ? "a sensitive" : "an ephemeral",
                          typed ? type : "value");
    if (!value_is_known(value))
        return str_printf(arena, "%s, known only after apply", type_phrase(arena, value->type));
    if (!value_has_items(value))
        return value_brief(arena, value, DESCRIBED_WIDTH);
    if (value->length == 0)
        return str_printf(arena, "empty %s", type);
    return str_printf(arena, "%s with %u %s%s", type, value->length,
                      value->type->kind == TYPE_OBJECT ? "attribute" : "element",
                      value->length == 1 ? "" : "s");
}
