#include "base/file_tree.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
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
    return g_file_get_contents(from, &content, &size, NULL) &&
           g_file_set_contents_full(to, content, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                    (int)(info.st_mode & 0777), NULL);
}
