#include "base/glob.h"

#include "base/path.h"
#include "base/unicode.h"

static uint32_t next_literal(Str *glob)
{
    uint32_t c = unicode_next(glob);
    return c == '\\' && glob->len ? unicode_next(glob) : c;
}

/* What follows a "[". It never matches a slash. An unclosed or empty class is left for the regular
 * expression to refuse. */
static void add_class(GString *out, Str *glob)
{
    bool is_negated = str_starts_with(*glob, STR("^"));
    *glob = str_from(*glob, is_negated);
    g_string_append(out, is_negated ? "[^/" : "[");
    size_t empty_length = out->len;
    while (glob->len && glob->ptr[0] != ']') {
        uint32_t low = next_literal(glob), high = low;
        if (glob->len > 1 && glob->ptr[0] == '-' && glob->ptr[1] != ']') {
            *glob = str_from(*glob, 1);
            high = next_literal(glob);
        }
        bool spans_slash = low < '/' && high > '/';
        g_string_append_printf(out, "\\x{%x}-%s\\x{%x}", low, spans_slash ? ".0-" : "", high);
    }
    if (glob->len && out->len > empty_length) {
        *glob = str_from(*glob, 1);
        g_string_append_c(out, ']');
    }
}

static void add_name(GString *out, Str glob)
{
    for (int braces = 0; glob.len;) {
        uint32_t c = unicode_next(&glob);
        if (c == '[') {
            add_class(out, &glob);
        } else if (c == '*' || c == '?') {
            g_string_append(out, c == '*' ? "[^/]*" : "[^/]");
        } else if (c == '{' || (braces && (c == ',' || c == '}'))) {
            braces += (c == '{') - (c == '}');
            g_string_append(out, c == '{' ? "(?:" : c == ',' ? "|" : ")");
        } else {
            g_string_append_printf(out, "\\x{%x}", c == '\\' && glob.len ? unicode_next(&glob) : c);
        }
    }
}

Str glob_to_regex(Arena *arena, Str glob)
{
    GString *out = g_string_new("(?s)^");
    Str rest = path_join(arena, STR(""), glob);

    for (Str name; str_next(&rest, '/', &name);) {
        if (str_is(name, "**")) {
            g_string_append(out, rest.len ? "(?:.+/)?" : ".+");
        } else if (name.len) {
            add_name(out, name);
            g_string_append(out, rest.len ? "/" : "");
        }
    }
    return str_take(arena, g_string_append(out, "\\z"));
}

static void free_regex(void *regex)
{
    g_regex_unref(regex);
}

const GRegex *glob_compile_regex(Arena *arena, Str regex)
{
    GRegex *compiled = g_regex_new(regex.ptr, 0, 0, NULL);
    if (compiled)
        arena_defer(arena, free_regex, compiled);
    return compiled;
}
