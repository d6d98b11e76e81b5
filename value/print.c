#include "value/print.h"

#include "base/unicode.h"
#include "value/number.h"

/* Letters, marks, numbers, punctuation, symbols and the plain space. */
static bool is_printable(uint32_t point)
{
    if (point < 0x80)
        return g_ascii_isprint(point);
    return g_unichar_isgraph(point) && !g_unichar_isspace(point) &&
           g_unichar_type(point) != G_UNICODE_PRIVATE_USE;
}

static void append_escape(GString *out, uint32_t point, bool go_notation)
{
    const char *named = go_notation ? "\"\\\n\r\t\a\b\f\v" : "\"\\\n\r\t";
    const char *found = point && point < 0x80 ? strchr(named, (int)point) : NULL;
    if (found)
        g_string_append_printf(out, "\\%c", "\"\\nrtabfv"[found - named]);
    else if (point < 0x80 && go_notation)
        g_string_append_printf(out, "\\x%02x", point);
    else
        g_string_append_printf(out, point > 0xffff ? "\\U%08x" : "\\u%04x", point);
}

/* Whether the `$` or `%` just before `rest` would open something in a .tf or .prov file. */
static bool opens_template(uint32_t point, Str rest)
{
    return rest.len && ((point == '$' && rest.ptr[0] == '<') ||
                        ((point == '$' || point == '%') && rest.ptr[0] == '{'));
}

static void append_quoted(GString *out, Str rest, bool go_notation)
{
    g_string_append_c(out, '"');
    while (rest.len) {
        const char *start = rest.ptr;
        uint32_t point = unicode_next(&rest);
        bool opens = !go_notation && opens_template(point, rest);
        /* $$< is an escape only in .prov, while \u0024< is the same text in both. */
        if (point == '"' || point == '\\' || !is_printable(point) || (opens && rest.ptr[0] == '<'))
            append_escape(out, point, go_notation);
        else if (opens)
            g_string_append_printf(out, "%c%c", *start, *start);
        else
            g_string_append_unichar(out, point);
    }
    g_string_append_c(out, '"');
}

void print_quoted(GString *out, Str text)
{
    append_quoted(out, text, false);
}

void print_go_quoted(GString *out, Str text)
{
    append_quoted(out, text, true);
}

static void new_line(GString *out, int indent)
{
    g_string_append_c(out, '\n');
    for (int i = 0; i < indent; i++)
        g_string_append_c(out, ' ');
}

/* EOT, with as many underscores as it takes to be none of the lines. */
static char *heredoc_marker(Str text)
{
    GString *marker = g_string_new("EOT");
    Str line;
    for (Str rest = text; str_next(&rest, '\n', &line);) {
        if (str_is(str_trim(line), marker->str)) {
            g_string_append_c(marker, '_');
            rest = text;
        }
    }
    return g_string_free(marker, FALSE);
}

static void print_string(GString *out, Str text, int indent)
{
    if (str_find(text, STR("\n")) == STR_NOT_FOUND) {
        print_go_quoted(out, text);
        return;
    }
    g_autofree char *marker = heredoc_marker(text);
    g_string_append_printf(out, "<<%s%s", indent ? "-" : "", marker);
    Str line;
    for (Str rest = text; str_next(&rest, '\n', &line);) {
        new_line(out, indent);
        str_append(out, line);
    }
    if (str_ends_with(text, STR("\n")))
        new_line(out, indent);
    new_line(out, indent);
    g_string_append(out, marker);
}

static void print_null(GString *out, const Type *type)
{
    const char *kind = type_kind_name(type->kind);
    if (type->kind == TYPE_DYNAMIC) {
        g_string_append(out, "null");
    } else if (type_is_primitive(type)) {
        g_string_append_printf(out, "to%s(null)", kind);
    } else if (type_is_collection(type)) {
        g_string_append_printf(out, "to%s(null) /*", kind);
        for (; type_is_collection(type); type = type->element)
            g_string_append_printf(out, " of %s", type_kind_name(type->element->kind));
        g_string_append(out, " */");
    } else {
        g_string_append_printf(out, "null /* %s */", kind);
    }
}

static void print_items(GString *out, const Value *value, int indent)
{
    bool mapping = type_is_mapping(value->type);
    if (type_is_collection(value->type))
        g_string_append_printf(out, "to%s(", type_kind_name(value->type->kind));
    g_string_append_c(out, mapping ? '{' : '[');
    for (size_t i = 0; i < value->length; i++) {
        new_line(out, indent + 2);
        if (mapping) {
            print_string(out, value->keys[i], indent + 2);
            g_string_append(out, " = ");
        }
        value_print(out, value->items[i], indent + 2);
        g_string_append(out, mapping ? "" : ",");
    }
    if (value->length)
        new_line(out, indent);
    g_string_append_c(out, mapping ? '}' : ']');
    g_string_append(out, type_is_collection(value->type) ? ")" : "");
}

void value_print(GString *out, const Value *value, int indent)
{
    if (!value_is_known(value))
        g_string_append(out, "(known after apply)");
    else if (value->flags & VALUE_SENSITIVE)
        g_string_append(out, "(sensitive value)");
    else if (value->flags & VALUE_EPHEMERAL)
        g_string_append(out, "(ephemeral value)");
    else if (value_is_null(value))
        print_null(out, value->type);
    else if (value->type->kind == TYPE_BOOL)
        g_string_append(out, value->boolean ? "true" : "false");
    else if (value->type->kind == TYPE_NUMBER)
        number_append(out, value);
    else if (value->type->kind == TYPE_STRING)
        print_string(out, value_text(value), indent);
    else
        print_items(out, value, indent);
}

void type_print(GString *out, const Type *type, int indent)
{
    g_string_append(out, type_kind_name(type->kind));
    if (type->kind < TYPE_LIST)
        return;
    g_string_append_c(out, '(');
    if (type_is_collection(type) && type->element->kind >= TYPE_TUPLE) {
        new_line(out, indent + 4);
        type_print(out, type->element, indent + 4);
        g_string_append_c(out, ',');
        new_line(out, indent);
    } else if (type_is_collection(type)) {
        type_print(out, type->element, indent);
    } else {
        bool object = type->kind == TYPE_OBJECT;
        g_string_append_c(out, object ? '{' : '[');
        for (size_t i = 0; i < type->count; i++) {
            new_line(out, indent + 4);
            if (object)
                g_string_append_printf(out, "%.*s: ", STR_ARG(type->members[i].name));
            type_print(out, type->members[i].type, indent + 4);
            g_string_append_c(out, ',');
        }
        if (type->count)
            new_line(out, indent);
        g_string_append_c(out, object ? '}' : ']');
    }
    g_string_append_c(out, ')');
}
