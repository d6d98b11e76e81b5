#include "editor/paths.h"

const char *path_relative(Arena *arena, const char *folder, const char *path)
{
    g_auto(GStrv) from = g_strsplit(folder + 1, "/", 0);
    g_auto(GStrv) to = g_strsplit(path + 1, "/", 0);
    size_t shared = 0;
    while (from[shared] && to[shared] && strcmp(from[shared], to[shared]) == 0)
        shared++;

    GString *relative = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++)
        g_string_append(relative, "../");
    for (size_t i = shared; to[i]; i++)
        g_string_append_printf(relative, "%s/", to[i]);
    if (relative->len)
        g_string_truncate(relative, relative->len - 1);
    else
        g_string_append_c(relative, '.');
    return str_take(arena, relative).ptr;
}

const char *path_absolute(Arena *arena, const char *folder, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, folder);
    return str_copy(arena, str_of(absolute)).ptr;
}
