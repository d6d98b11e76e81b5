#include "comm/ssh/config/system_config.h"

#include "base/source.h"

#include <glob.h>

enum {
    MAX_INCLUDE_DEPTH = 16 /* as in ssh */
};

/* The keyword in lower case, and then its arguments; NULL for a line with none. */
static char **split_line(Str line)
{
    g_autofree char *text = g_strstrip(g_strndup(line.ptr, line.len));
    char *end = text + strcspn(text, " \t=");
    char **words = NULL;

    memset(end, ' ', strspn(end, " \t="));
    for (char *c = text; c < end; c++)
        *c = g_ascii_tolower(*c);
    return g_shell_parse_argv(text, NULL, &words, NULL) ? words : NULL;
}

static bool pins_keys(char **words)
{
    static const char *const keywords[] = {"globalknownhostsfile", "userknownhostsfile",
                                           "knownhostscommand", "revokedhostkeys", NULL};

    if (strcmp(words[0], "stricthostkeychecking") == 0 && words[1])
        return g_ascii_strcasecmp(words[1], "yes") == 0 ||
               g_ascii_strcasecmp(words[1], "true") == 0;
    return g_strv_contains(keywords, words[0]);
}

static const char *read_config(Arena *arena, const char *path, int depth, SystemConfig *found);

/* ssh would look in ~/.ssh for a relative path that follows a user's file. Only the top file's
 * lines can be rewritten, since ssh reads the others itself. */
static void append_include(Arena *arena, GString *out, const char *pattern, int depth,
                           SystemConfig *found)
{
    glob_t files;
    size_t earlier_pins = found->pin_count;
    bool is_relative = !g_path_is_absolute(pattern);

    if (is_relative)
        pattern = str_printf(arena, SYSTEM_SSH_FOLDER "/%s", pattern).ptr;
    g_string_append_printf(out, "Include \"%s\"\n", pattern);
    if (depth == MAX_INCLUDE_DEPTH || glob(pattern, 0, NULL, &files) != 0)
        return;
    for (size_t i = 0; i < files.gl_pathc; i++)
        read_config(arena, files.gl_pathv[i], depth + 1, found);
    globfree(&files);
    if (is_relative && depth > 0 && found->pin_count > earlier_pins)
        found->problem = str_printf(arena,
                                    "%s pins host keys, but an included file includes it by a "
                                    "relative path. Write the whole path in that Include line.",
                                    pattern)
                             .ptr;
}

static const char *read_config(Arena *arena, const char *path, int depth, SystemConfig *found)
{
    Str text;
    if (!file_read(arena, path, &text))
        return NULL;

    GString *out = g_string_new("Match all\n");
    for (Str line; str_next(&text, '\n', &line);) {
        g_auto(GStrv) words = split_line(line);
        if (words && strcmp(words[0], "include") == 0) {
            for (char **pattern = words + 1; *pattern; pattern++)
                append_include(arena, out, *pattern, depth, found);
        } else {
            found->pin_count += words && pins_keys(words);
            g_string_append_printf(out, "%.*s\n", STR_ARG(line));
        }
    }
    return str_take(arena, out).ptr;
}

SystemConfig system_config_read(Arena *arena)
{
    SystemConfig found = {0};

    found.text = read_config(arena, SYSTEM_SSH_CONFIG, 0, &found);
    return found;
}
