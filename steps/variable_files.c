/* The files are searched and not parsed: one that has a mistake holds its secrets all the same. */
#include "steps/variable_files.h"

#include "config/inputs.h"

#include <stdlib.h>

bool variable_file_is_named(const char *name)
{
    static const char *const endings[] = {"",      "~",    "#",    ".bak", ".backup",
                                          ".orig", ".old", ".swp", ".save"};
    if (!strstr(name, "vars"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (!g_str_has_suffix(name, endings[i]))
            continue;
        g_autofree char *original = g_strndup(name, strlen(name) - strlen(endings[i]));
        if (inputs_is_file(original))
            return true;
    }
    return false;
}

/* Without its NULs, UTF-16 reads as ASCII. Empty if it cannot be read. */
static char *read_text(const char *path)
{
    char *text = NULL;
    gsize length = 0, kept = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &length, NULL))
        return g_strdup("");
    for (gsize i = 0; i <= length; i++) {
        if (text[i] || i == length)
            text[kept++] = text[i];
    }
    return text;
}

/* A variable's name holds nothing that is special in a pattern. */
static bool has_name(const char *text, const char *before, Str name, const char *after)
{
    g_autofree char *pattern =
        g_strdup_printf("%s(?<![A-Za-z0-9_-])%.*s%s", before, STR_ARG(name), after);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool folder_declares(const char *folder, Str variable)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!config_is_file(name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = read_text(path);
        if (g_str_has_suffix(name, ".json")
                ? has_name(text, "\"variable\"[\\s\\S]*\"", variable, "\"")
                : has_name(text, "variable\\s+\"?", variable, "\"?\\s*{"))
            return true;
    }
    return false;
}

static bool is_module_folder(const Config *config, const char *folder)
{
    for (size_t i = 0; i < config->module_count; i++) {
        g_autofree char *path =
            g_strndup(config->modules[i]->path.ptr, config->modules[i]->path.len);
        g_autofree char *real = realpath(path, NULL);
        if (g_strcmp0(real, folder) == 0)
            return true;
    }
    return false;
}

static bool lies_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return length == 1 || (g_str_has_prefix(path, folder) && strchr("/", path[length]));
}

/* Looks at `folder` and those above it, short of any that holds this configuration too. */
static bool other_project_declares(const Config *config, const char *folder, Str variable)
{
    g_autofree char *own = realpath(".", NULL);
    g_autofree char *at = realpath(folder, NULL);
    while (own && at && !lies_within(own, at)) {
        if (folder_declares(at, variable) && !is_module_folder(config, at))
            return true;
        g_autofree char *below = at;
        at = g_path_get_dirname(below);
    }
    return false;
}

bool variable_file_is_for(const Config *config, const char *path)
{
    g_autofree char *text = read_text(path);
    g_autofree char *folder = g_path_get_dirname(path);
    for (size_t i = 0; i < config->root->decl_count; i++) {
        const Decl *decl = config->root->decls[i];
        if (decl->kind == DECL_VARIABLE && has_name(text, "", decl->name, "\"?\\s*[=:]") &&
            !other_project_declares(config, folder, decl->name))
            return true;
    }
    return false;
}
