#include "config/files.h"
#include "config/json_syntax.h"
#include "config/load/loader.h"
#include "parser/parse.h"

#include <errno.h>

static const char *const extensions[] = {".prov", ".tf", ".tf.json"};

/* Empty if it is no configuration file. */
static Str without_extension(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        if (g_str_has_suffix(name, extensions[i]))
            return (Str){name, strlen(name) - strlen(extensions[i])};
    }
    return STR("");
}

bool config_is_file(const char *path)
{
    return without_extension(path).len > 0;
}

static bool is_file_in_any_case(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return config_is_file(lower);
}

static bool is_override(const char *name)
{
    Str stem = without_extension(name);
    return str_is(stem, "override") || str_ends_with(stem, STR("/override")) ||
           str_ends_with(stem, STR("_override"));
}

const Source *loader_read(Loader *loader, const char *name)
{
    Config *config = loader->config;
    const Source *source = files_read(loader->arena, &config->options, name);
    if (source)
        ARENA_APPEND(loader->arena, config->files, config->file_count, source);
    return source;
}

static const Body *load_file(Loader *loader, const char *name)
{
    static const Body unreadable = {.damaged = true};
    const Source *source = loader_read(loader, name);
    if (!source) {
        const char *why = file_error(errno);
        diag_error(loader->diags, NO_SPAN, "Cannot read %s: %s", name, why);
        return &unreadable;
    }

    const Catalog *catalog = loader->config->catalog;
    const Body *body = g_str_has_suffix(name, ".json")
                           ? json_syntax_config(loader->arena, source, catalog, loader->diags)
                           : parse_file(loader->arena, source, path_is_prov(name), loader->diags);
    Layout layout = layout_of_file(catalog);
    for (size_t i = 0; i < body->attribute_count; i++)
        layout_check_argument(&layout, &body->attributes[i], loader->diags);
    return body;
}

const Folder *folder_load(Loader *loader, Str path)
{
    Arena *arena = loader->arena;
    Folder *folder = g_hash_table_lookup(loader->folders, &path);
    if (folder)
        return folder;
    const char **names = files_list(arena, &loader->config->options, path, is_file_in_any_case);
    if (!names)
        return NULL;

    folder = ARENA_NEW(arena, Folder);
    folder->path = path;
    g_hash_table_insert(loader->folders, &folder->path, folder);

    const Body **overrides = NULL;
    size_t override_count = 0;
    for (; *names; names++) {
        if (!config_is_file(*names)) {
            diag_hint(diag_warning(loader->diags, NO_SPAN, "%s is ignored", *names),
                      "To make it part of the configuration, write its extension in lower case.");
            continue;
        }
        const Body *body = load_file(loader, *names);
        ARENA_APPEND(arena, folder->files, folder->file_count, body);
        folder->damaged |= body->damaged;
        if (is_override(*names)) {
            ARENA_APPEND(arena, overrides, override_count, body);
            continue;
        }
        for (size_t i = 0; i < body->block_count; i++)
            ARENA_APPEND(arena, folder->blocks, folder->block_count, &body->blocks[i]);
    }
    if (override_count)
        overrides_apply(loader, folder, overrides, override_count);
    return folder;
}
