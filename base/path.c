#include "base/path.h"

static bool is_absolute(Str path)
{
    return str_starts_with(path, STR("/"));
}

/* The first `*fixed` bytes are the root or a run of "..", which no ".." removes. */
static void append_names(GString *out, size_t *fixed, Str path)
{
    for (Str name; str_next(&path, '/', &name);) {
        bool up = str_is(name, "..");
        if (name.len == 0 || str_is(name, ".") || (up && strcmp(out->str, "/") == 0))
            continue;
        if (up && out->len > *fixed) {
            size_t end = out->len - 1;
            while (end > *fixed && out->str[end] != '/')
                end--;
            g_string_truncate(out, end);
            continue;
        }
        if (out->len && out->str[out->len - 1] != '/')
            g_string_append_c(out, '/');
        str_append(out, name);
        if (up)
            *fixed = out->len;
    }
}

Str path_join(Arena *arena, Str folder, Str path)
{
    if (is_absolute(path))
        folder = STR("/");
    GString *out = g_string_new(is_absolute(folder) ? "/" : "");
    size_t fixed = out->len;
    append_names(out, &fixed, folder);
    append_names(out, &fixed, path);
    return str_take(arena, out->len ? out : g_string_append_c(out, '.'));
}

const char *path_expand_home(Arena *arena, Str path)
{
    if (!str_is(path, "~") && !str_starts_with(path, STR("~/")))
        return str_copy(arena, path).ptr;
    return str_printf(arena, "%s%.*s", g_get_home_dir(), STR_ARG(str_from(path, 1))).ptr;
}
