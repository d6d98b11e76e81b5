#include "funcs/disk.h"

#include "base/path.h"

static const char *overlay_path(const Call *call, size_t index)
{
    const Host *host = call->host;
    return path_join(call->arena, str_of(host->folder ? host->folder : ""),
                     str_of(host->overlay[index]->name))
        .ptr;
}

/* What follows `folder` and its slash in `path`; NULL if it lies elsewhere. */
static const char *path_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (strcmp(folder, ".") == 0)
        return path[0] == '/' || g_str_has_prefix(path, "../") ? NULL : path;
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

const Source *disk_overlaid(const Call *call, const char *path)
{
    for (size_t i = 0; i < call->host->overlay_count; i++) {
        if (strcmp(overlay_path(call, i), path) == 0)
            return call->host->overlay[i];
    }
    return NULL;
}

bool disk_stat(const Call *call, const char *path, struct stat *info)
{
    *info = (struct stat){.st_mode = S_IFREG};
    if (disk_overlaid(call, path) || stat(path, info) == 0)
        return true;
    *info = (struct stat){.st_mode = S_IFDIR, .st_ino = strcmp(path, ".") == 0 ? 0 : strlen(path)};
    for (size_t i = 0; i < call->host->overlay_count; i++) {
        if (path_within(overlay_path(call, i), path))
            return true;
    }
    return false;
}

GPtrArray *disk_list(const Call *call, const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));

    for (size_t i = 0; i < call->host->overlay_count; i++) {
        const char *rest = path_within(overlay_path(call, i), path);
        char *name = rest ? g_strndup(rest, strcspn(rest, "/")) : NULL;
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, name);
        else
            g_free(name);
    }
    return names;
}
