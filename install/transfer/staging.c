#include "install/transfer/staging.h"

#include "base/file_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX ".partial-"

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A run holds a lock on its folder for as long as it lives. */
static void remove_abandoned(const char *parent)
{
    g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int folder = g_str_has_prefix(name, PREFIX) ? open_folder(path) : -1;
        if (folder < 0)
            continue;
        if (flock(folder, LOCK_EX | LOCK_NB) == 0)
            file_tree_remove(path);
        close(folder);
    }
}

const char *staging_open(Arena *arena, const char *parent, Staging *staging)
{
    *staging = (Staging){.arena = arena, .lock = -1};
    g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
    char *folder = (char *)str_printf(arena, "%s/" PREFIX "XXXXXX", absolute).ptr;
    const char *problem = NULL;

    /* The parent's lock keeps others from taking a new folder for an abandoned one. Where a file
     * system has no locks, nothing is removed. */
    int guard = g_mkdir_with_parents(absolute, 0777) == 0 ? open_folder(absolute) : -1;
    if (guard >= 0 && flock(guard, LOCK_EX) == 0)
        remove_abandoned(absolute);
    if (guard >= 0 && g_mkdtemp(folder)) {
        staging->folder = folder;
        staging->lock = open_folder(folder);
    }
    if (staging->lock >= 0)
        flock(staging->lock, LOCK_EX);
    else
        problem = str_printf(arena, "Cannot write in %s: %s.", parent, g_strerror(errno)).ptr;
    if (guard >= 0)
        close(guard);
    return problem;
}

const char *staging_path(const Staging *staging, const char *name)
{
    return str_printf(staging->arena, "%s/%s", staging->folder, name).ptr;
}

const char *staging_commit(const Staging *staging, const char *name, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    const char *staged = staging_path(staging, name), *old = staging_path(staging, "replaced");
    file_tree_remove(old);
    /* Or a power cut could leave the package in place, with its files cut short. */
    if (file_tree_sync(staged) && g_mkdir_with_parents(parent, 0777) == 0 &&
        (rename(path, old) == 0 || errno == ENOENT) && rename(staged, path) == 0)
        return NULL;
    return str_printf(staging->arena, "Cannot create %s: %s.", path, g_strerror(errno)).ptr;
}

void staging_close(Staging *staging)
{
    if (staging->folder)
        file_tree_remove(staging->folder);
    if (staging->lock >= 0)
        close(staging->lock);
}
