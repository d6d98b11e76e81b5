#include "base/glob.h"

#include "base/path.h"
#include "base/unicode.h"

static void add_name(GString *out, Str glob)
{
    bool in_class = false;
    for (int braces = 0; glob.len;) {
        uint32_t c = unicode_next(&glob);
        if (in_class ? c == ']' : c == '[') {
            in_class = !in_class;
            bool is_negated = in_class && str_starts_with(glob, STR("^"));
            glob = str_from(glob, is_negated);
            g_string_append(out, !in_class ? "]" : is_negated ? "(?!/)[^" : "(?!/)[");
        } else if (in_class && c == '-') {
            g_string_append_c(out, '-');
        } else if (!in_class && (c == '*' || c == '?')) {
            g_string_append(out, c == '*' ? "[^/]*" : "[^/]");
        } else if (!in_class && (c == '{' || (braces && (c == ',' || c == '}')))) {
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
