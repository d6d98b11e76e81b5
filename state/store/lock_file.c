#include "state/store/lock_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int give_up(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static bool is_at(const char *path, int fd)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

static const char *read_holder(Arena *arena, int fd)
{
    char text[256];
    ssize_t length = read(fd, text, sizeof text);
    return length > 0 ? str_copy(arena, str_trim((Str){text, (size_t)length})).ptr : NULL;
}

int lock_file_take(Arena *arena, const char *path, const char *me, const char **holder)
{
    for (;;) {
        int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (fd < 0)
            return -1;
        if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
            int cause = errno;
            *holder = read_holder(arena, fd);
            return give_up(fd, cause);
        }
        /* The last holder may have removed the file between the two calls. */
        if (!is_at(path, fd)) {
            close(fd);
            continue;
        }
        if (ftruncate(fd, 0) == 0 && write(fd, me, strlen(me)) >= 0)
            return fd;
        int cause = errno;
        unlink(path);
        return give_up(fd, cause);
    }
}

bool lock_file_is_held(Arena *arena, const char *path, const char **holder)
{
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool held = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    *holder = held ? read_holder(arena, fd) : NULL;
    close(fd);
    return held;
}

void lock_file_release(const char *path, int fd)
{
    if (is_at(path, fd))
        unlink(path);
    close(fd);
}
