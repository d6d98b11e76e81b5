/* g_file_set_contents_full would replace a device, and may keep a looser mode. */
#include "base/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_and_close(int fd, Str content, bool sync)
{
    FILE *stream = fd >= 0 ? fdopen(fd, "w") : NULL;
    if (!stream)
        return false;
    bool ok = fwrite(content.ptr, 1, content.len, stream) == content.len && fflush(stream) == 0 &&
              (!sync || fsync(fd) == 0);
    int cause = errno;
    if (fclose(stream) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

/* Some file systems refuse this, and the file is whole either way. */
static void sync_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool private_file_write(const char *path, Str content)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(open(path, O_WRONLY | O_CLOEXEC), content, false);

    /* A symbolic link stays, and its target is replaced. */
    g_autofree char *target = realpath(path, NULL);
    path = target ? target : path;
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    if (write_and_close(fd, content, true) && rename(temporary, path) == 0) {
        sync_folder_of(path);
        return true;
    }
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}
