#include "state/store/git_exclude.h"

#include "state/store/git.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* git prints a line for each name that it ignores, and quotes a name that holds a line's end. */
static bool all_are_ignored(const char *folder, const char *name, const char *const *suffixes)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "check-ignore");
    g_strv_builder_add(builder, "--no-index");
    for (size_t i = 0; suffixes[i]; i++) {
        g_autofree char *file = g_strconcat("./", name, suffixes[i], NULL);
        g_strv_builder_add(builder, file);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *ignored = git_ask(folder, (const char *const *)arguments);
    g_auto(GStrv) lines = g_strsplit(ignored ? ignored : "", "\n", -1);
    return g_strv_length(lines) == g_strv_length((char **)suffixes);
}

/* In gitignore's notation, which has no way to write a line's end but as a wildcard. */
static void append_pattern(GString *out, const char *prefix, const char *name, const char *suffix)
{
    g_autofree char *path = g_strconcat("/", prefix, name, suffix, NULL);
    for (const char *c = path; *c; c++) {
        if (strchr("\\*?[ ", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, strchr("\r\n", *c) ? '?' : *c);
    }
    g_string_append_c(out, '\n');
}

static bool append_to_file(const char *path, const char *separator, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "ae") : NULL;
    if (!file)
        return false;
    bool written = fprintf(file, "%s%s", separator, text) >= 0;
    return fclose(file) == 0 && written;
}

static void add_patterns(const char *list, const char *patterns, const char *path, Diags *diags)
{
    g_autofree char *old = NULL;
    g_file_get_contents(list, &old, NULL, NULL);
    if (old && strstr(old, patterns))
        return; /* a .gitignore lets the file in on purpose */
    const char *separator = old && *old && !g_str_has_suffix(old, "\n") ? "\n" : "";
    if (append_to_file(list, separator, patterns))
        diag_detail(diag_warning(diags, NO_SPAN, "%s is now kept out of git", path),
                    "It may hold secrets, so it has been added to %s.", list);
    else
        diag_detail(diag_warning(diags, NO_SPAN, "Keep %s out of git", path),
                    "It may hold secrets, and cannot be added to %s: %s.", list, g_strerror(errno));
}

void git_exclude(const char *path, const char *const *suffixes, Diags *diags)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *given_folder = g_path_get_dirname(path);
    g_autofree char *folder = realpath(given_folder, NULL);
    if (!folder || !git_is_above(folder) || all_are_ignored(folder, name, suffixes))
        return;

    g_autofree char *prefix = git_ask(folder, (const char *[]){"rev-parse", "--show-prefix", NULL});
    g_autofree char *relative_list =
        git_ask(folder, (const char *[]){"rev-parse", "--git-path", "info/exclude", NULL});
    if (!prefix || !relative_list)
        return;
    g_autofree char *list = g_canonicalize_filename(relative_list, folder);
    g_autoptr(GString) patterns = g_string_new(NULL);
    for (size_t i = 0; suffixes[i]; i++)
        append_pattern(patterns, prefix, name, suffixes[i]);
    add_patterns(list, patterns->str, path, diags);
}
