#include "config/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

const char *files_in_data_folder(Arena *arena, const char *name)
{
    const char *folder = g_getenv("TF_DATA_DIR");
    return str_printf(arena, "%s/%s", folder && *folder ? folder : ".terraform", name).ptr;
}

const char *files_on_disk(Arena *arena, const LoadOptions *options, const char *name)
{
    if (!options->folder || name[0] == '/')
        return name;
    return str_printf(arena, "%s/%s", options->folder, name).ptr;
}

/* Backups such as main.tf~ and #main.tf# already lack a wanted ending. */
static bool counts(const char *base_name, bool (*wanted)(const char *))
{
    return base_name[0] != '.' && wanted(base_name);
}

/* Returns 0 or an errno value. */
static int list_disk(Arena *arena, const LoadOptions *options, Str folder,
                     bool (*wanted)(const char *), GHashTable *names)
{
    DIR *dir = opendir(files_on_disk(arena, options, str_copy(arena, folder).ptr));
    if (!dir)
        return errno;
    for (const struct dirent *entry; (entry = readdir(dir));) {
        if (!counts(entry->d_name, wanted))
            continue;
        const char *name = path_join(arena, folder, str_of(entry->d_name)).ptr;
        if (!g_file_test(files_on_disk(arena, options, name), G_FILE_TEST_IS_DIR))
            g_hash_table_add(names, (char *)name);
    }
    closedir(dir);
    return 0;
}

const char **files_list(Arena *arena, const LoadOptions *options, Str folder,
                        bool (*wanted)(const char *))
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    int error = options->overlay_only ? 0 : list_disk(arena, options, folder, wanted, names);

    for (size_t i = 0; i < options->overlay_count; i++) {
        const char *name = options->overlay[i]->name;
        g_autofree char *parent = g_path_get_dirname(name);
        g_autofree char *base_name = g_path_get_basename(name);
        if (str_is(folder, parent) && counts(base_name, wanted))
            g_hash_table_add(names, (char *)name);
    }

    guint count;
    g_autofree gpointer *found = g_hash_table_get_keys_as_array(names, &count);
    if (error && count == 0) {
        errno = error;
        return NULL;
    }
    qsort(found, count, sizeof *found, cstring_order);
    return arena_copy(arena, found, (count + 1) * sizeof *found);
}

const Source *files_read(Arena *arena, const LoadOptions *options, const char *name)
{
    for (size_t i = 0; i < options->overlay_count; i++) {
        if (strcmp(options->overlay[i]->name, name) == 0)
            return options->overlay[i];
    }
    if (options->overlay_only) {
        errno = ENOENT;
        return NULL;
    }
    Str text;
    if (!file_read(arena, files_on_disk(arena, options, name), &text))
        return NULL;
    return source_new(arena, name, text);
}
