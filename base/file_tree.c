#include "base/file_tree.h"

#include "base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_tree_remove(const char *path)
{
    int error = errno;
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    errno = error;
}

static bool copy_folder(const char *from, const char *to)
{
    g_autoptr(GDir) dir = g_dir_open(from, 0, NULL);
    bool ok = dir && mkdir(to, 0777) == 0;
    for (const char *name; ok && (name = g_dir_read_name(dir));) {
        g_autofree char *original = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        ok = file_tree_copy(original, copy);
    }
    return ok;
}

bool file_tree_copy(const char *from, const char *to)
{
    struct stat info;
    if (lstat(from, &info) != 0)
        return false;
    if (S_ISDIR(info.st_mode))
        return copy_folder(from, to);
    if (S_ISLNK(info.st_mode)) {
        g_autofree char *target = g_file_read_link(from, NULL);
        return target && symlink(target, to) == 0;
    }
    g_autofree char *content = NULL;
    gsize size;
    AtomicOptions options = {.mode = {.kind = MODE_EXACT, .mode = info.st_mode & ACCESSPERMS}};
    return g_file_get_contents(from, &content, &size, NULL) &&
           atomic_file_write(to, (Str){content, size}, &options);
}

/* Some file systems cannot sync a folder, and say so with EINVAL. */
static int sync_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)walk;
    if (type == FTW_SL)
        return 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    int error = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
    close(fd);
    errno = error;
    return error ? -1 : 0;
}

bool file_tree_sync(const char *path)
{
    return nftw(path, sync_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

char *file_place(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    if (real || strcmp(folder, path) == 0)
        return g_canonicalize_filename(name, real);
    g_autofree char *missing = file_place(folder);
    return g_canonicalize_filename(name, missing);
}
