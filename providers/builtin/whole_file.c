#include "providers/builtin/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_all(int file, Str content)
{
    while (content.len) {
        ssize_t written = write(file, content.ptr, content.len);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            content = str_from(content, (size_t)written);
    }
    return true;
}

/* Closes `file`. The first error is the one left in errno. */
static bool write_and_close(int file, Str content, bool sync)
{
    bool ok = write_all(file, content) && (!sync || fsync(file) == 0);
    int cause = errno;
    if (close(file) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

/* The file is made inside a private folder. That way open() applies the umask, which a threaded
 * program cannot ask for, and yet nobody can open the file early. */
static bool replace(const char *path, Str content, mode_t mode, bool sync)
{
    char *parent = g_path_get_dirname(path);
    char *folder = g_build_filename(parent, ".hclrun-XXXXXX", NULL);
    bool ok = g_mkdtemp(folder) != NULL;
    int cause = errno;
    if (ok) {
        char *draft = g_build_filename(folder, "new", NULL);
        int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        ok = file >= 0 && write_and_close(file, content, sync) && rename(draft, path) == 0;
        cause = errno;
        if (!ok)
            unlink(draft);
        rmdir(folder);
        g_free(draft);
    }
    g_free(folder);
    g_free(parent);
    errno = cause;
    return ok;
}

bool whole_file_write(const char *path, Str content, mode_t mode)
{
    struct stat old;
    /* A new file that a power cut empties shows as drift, so only a replacement needs a sync. */
    if (stat(path, &old) != 0)
        return replace(path, content, mode, false);
    if (!S_ISREG(old.st_mode)) {
        errno = S_ISDIR(old.st_mode) ? EISDIR : ENODEV;
        return false;
    }

    char *real = realpath(path, NULL);
    bool ok = real && replace(real, content, mode, true);
    int cause = errno;
    free(real);
    errno = cause;
    return ok;
}
