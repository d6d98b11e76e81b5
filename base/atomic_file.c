#include "base/atomic_file.h"

#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_LINUX_XATTRS
#include <sys/xattr.h>
#endif

/* Without it, a folder must be readable to be opened. */
#ifndef O_PATH
#define O_PATH O_RDONLY
#endif

enum {
    COPY_SIZE = 256 << 10
};

/* The draft is made inside a private folder, the stage. That way open() applies the umask, which a
 * threaded program cannot ask for, and yet nobody can open the draft early. */
struct AtomicFile {
    AtomicOptions options;
    int folder;
    char *name;
    char *stage;      /* from `folder`, or absolute if that folder takes no new entry */
    char *draft_path; /* likewise */
    int draft;
    off_t size;
};

mode_t mode_of_replaced_file(const ModeRule *rule, mode_t old)
{
    if (rule->kind == MODE_EXACT)
        return rule->mode;
    mode_t mode = old & ALLPERMS & ~rule->revoked;
    return rule->adds_execute ? mode | S_IXUSR | (mode & 0444) >> 2 : mode;
}

static void close_quietly(int fd)
{
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
}

static bool write_all(int fd, Str bytes)
{
    while (bytes.len) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            bytes = str_from(bytes, (size_t)written);
    }
    return true;
}

static bool make_stage(AtomicFile *file, const char *parent)
{
    uint64_t tag;
    random_fill(&tag, sizeof tag);
    g_autofree char *stage = g_strdup_printf("%s/.hclrun-%016" PRIx64, parent, tag);
    if (mkdirat(file->folder, stage, 0700) != 0)
        return false;
    file->stage = g_steal_pointer(&stage);
    file->draft_path = g_strconcat(file->stage, "/draft", NULL);
    return true;
}

static bool is_staged_beside(const AtomicFile *file)
{
    return !g_path_is_absolute(file->stage);
}

/* Whether there is a file whose properties are to be kept. */
static bool find_old_file(const AtomicFile *file, struct stat *old)
{
    return !file->options.keeps_nothing &&
           fstatat(file->folder, file->name, old, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(old->st_mode);
}

static bool open_draft(AtomicFile *file)
{
    struct stat old;
    if (fstatat(file->folder, file->name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISREG(old.st_mode) && !S_ISLNK(old.st_mode)) {
        errno = S_ISDIR(old.st_mode) ? EISDIR : ENODEV;
        return false;
    }
    if (!make_stage(file, ".")) {
        int cause = errno;
        g_autofree char *elsewhere = g_canonicalize_filename(g_get_tmp_dir(), NULL);
        if (cause == ENOSPC || cause == EDQUOT || !find_old_file(file, &old) ||
            !make_stage(file, elsewhere)) {
            errno = cause;
            return false;
        }
    }
    file->draft = openat(file->folder, file->draft_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                         file->options.mode.mode & ACCESSPERMS);
    return file->draft >= 0;
}

AtomicFile *atomic_file_open(int folder, const char *name, const AtomicOptions *options)
{
    AtomicFile *file = g_new(AtomicFile, 1);
    *file =
        (AtomicFile){.options = *options, .folder = folder, .name = g_strdup(name), .draft = -1};
    if (open_draft(file))
        return file;
    atomic_file_free(file);
    return NULL;
}

bool atomic_file_append(AtomicFile *file, Str bytes)
{
    file->size += (off_t)bytes.len;
    return write_all(file->draft, bytes);
}

void atomic_file_free(AtomicFile *file)
{
    int cause = errno;
    if (!file)
        return;
    close_quietly(file->draft);
    if (file->stage) {
        unlinkat(file->folder, file->draft_path, 0);
        unlinkat(file->folder, file->stage, AT_REMOVEDIR);
    }
    g_free(file->draft_path);
    g_free(file->stage);
    g_free(file->name);
    g_free(file);
    errno = cause;
}

/* Gives `fd` the owner and group that were asked for, and otherwise those of `like`. */
static bool set_owner(const AtomicFile *file, int fd, const struct stat *like)
{
    const AtomicOptions *options = &file->options;
    uid_t owner = options->has_owner ? options->owner : like->st_uid;
    gid_t group = options->has_group ? options->group : like->st_gid;
    struct stat now;
    return fstat(fd, &now) == 0 &&
           ((now.st_uid == owner && now.st_gid == group) || fchown(fd, owner, group) == 0);
}

static bool set_mode(const AtomicFile *file, int fd, mode_t mode)
{
    struct stat now;
    return (fstat(fd, &now) == 0 && (now.st_mode & ALLPERMS) == mode) || fchmod(fd, mode) == 0 ||
           file->options.mode.kind == MODE_KEPT;
}

#ifdef HAVE_LINUX_XATTRS
#define ACCESS_ACL "system.posix_acl_access"

/* The kernel's limit on a value, and on the list of names; see xattr(7). */
enum {
    MAX_ATTRIBUTE_SIZE = 64 << 10
};

/* These vouch for the old content, and the kernel drops or renews them at a write. */
static bool belongs_to_content(const char *attribute)
{
    return strcmp(attribute, "security.capability") == 0 ||
           strcmp(attribute, "security.ima") == 0 || strcmp(attribute, "security.evm") == 0;
}

static bool copy_attributes(const AtomicFile *file)
{
    char *names = g_malloc(MAX_ATTRIBUTE_SIZE), *value = g_malloc(MAX_ATTRIBUTE_SIZE);
    int old = openat(file->folder, file->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t length = old < 0 ? -1 : flistxattr(old, names, MAX_ATTRIBUTE_SIZE);
    bool ok = length >= 0 || errno == ENOTSUP;

    fremovexattr(file->draft, ACCESS_ACL); /* what the folder's default ACL gave it */
    for (ssize_t at = 0; ok && at < length; at += (ssize_t)strlen(names + at) + 1) {
        if (belongs_to_content(names + at))
            continue;
        ssize_t size = fgetxattr(old, names + at, value, MAX_ATTRIBUTE_SIZE);
        ok = size >= 0 && fsetxattr(file->draft, names + at, value, (size_t)size, 0) == 0;
    }
    close_quietly(old);
    g_free(names);
    g_free(value);
    return ok;
}
#else
/* The file is then written in place, which keeps whatever it has. */
static bool copy_attributes(G_GNUC_UNUSED const AtomicFile *file)
{
    return false;
}
#endif

/* Some file systems refuse this, and the file is whole either way. */
static void sync_folder(int folder)
{
    int fd = openat(folder, ".", O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        fsync(fd);
    close_quietly(fd);
}

static bool rename_draft(const AtomicFile *file)
{
    if (renameat(file->folder, file->draft_path, file->folder, file->name) != 0)
        return false;
    if (file->options.is_durable)
        sync_folder(file->folder);
    return true;
}

/* A read-only file is its owner's to replace. */
static int open_old_file(const AtomicFile *file, const struct stat *old)
{
    int flags = O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int fd = openat(file->folder, file->name, flags);
    if (fd >= 0 || errno != EACCES || old->st_uid != geteuid() ||
        fchmodat(file->folder, file->name, (old->st_mode & ALLPERMS) | S_IWUSR, 0) != 0)
        return fd;
    fd = openat(file->folder, file->name, flags);
    int cause = errno;
    if (fchmodat(file->folder, file->name, old->st_mode & ALLPERMS, 0) != 0 && fd >= 0) {
        cause = errno;
        close(fd);
        fd = -1;
    }
    errno = cause;
    return fd;
}

/* So that a full disk shows before the old content is touched. Not all file systems can. */
static bool reserve_room(G_GNUC_UNUSED int fd, G_GNUC_UNUSED off_t size)
{
#ifdef HAVE_FALLOCATE
    return size == 0 || fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
           (errno != ENOSPC && errno != EDQUOT);
#else
    return true;
#endif
}

static bool copy_draft(const AtomicFile *file, int fd)
{
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    for (off_t at = 0;;) {
        ssize_t count = pread(file->draft, buffer, COPY_SIZE, at);
        if (count <= 0)
            return count == 0;
        if (!write_all(fd, (Str){buffer, (size_t)count}))
            return false;
        at += count;
    }
}

/* While it is written, only those may read the file who may both before and after. */
static bool write_in_place(const AtomicFile *file, const struct stat *old, mode_t mode)
{
    int fd = open_old_file(file, old);
    bool ok = fd >= 0 && reserve_room(fd, file->size) && set_owner(file, fd, old) &&
              set_mode(file, fd, old->st_mode & mode) && copy_draft(file, fd) &&
              (old->st_size <= file->size || ftruncate(fd, file->size) == 0) &&
              set_mode(file, fd, mode) &&
              (!file->options.is_durable || fsync(fd) == 0 || errno == EINVAL);
    if (ok)
        return close(fd) == 0;
    close_quietly(fd);
    return false;
}

static bool replace(const AtomicFile *file, const struct stat *old, mode_t mode)
{
    /* A mount point shows only when the rename fails. */
    if (!file->options.in_place && old->st_nlink == 1 && is_staged_beside(file) &&
        set_owner(file, file->draft, old) && copy_attributes(file) &&
        set_mode(file, file->draft, mode) && rename_draft(file))
        return true;
    return write_in_place(file, old, mode);
}

/* Over a network, a full disk may show only when a descriptor is closed. */
static bool flush_draft(const AtomicFile *file)
{
    if (file->options.is_durable)
        return fsync(file->draft) == 0;
    int copy = fcntl(file->draft, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0;
}

bool atomic_file_commit(AtomicFile *file)
{
    const ModeRule *rule = &file->options.mode;
    struct stat draft, old;

    if (!flush_draft(file) || fstat(file->draft, &draft) != 0)
        return false;
    if (find_old_file(file, &old))
        return replace(file, &old,
                       rule->kind == MODE_LESS_UMASK ? draft.st_mode & ALLPERMS
                                                     : mode_of_replaced_file(rule, old.st_mode));
    return set_owner(file, file->draft, &draft) &&
           (rule->kind != MODE_EXACT || set_mode(file, file->draft, rule->mode)) &&
           rename_draft(file);
}

bool atomic_file_write(const char *path, Str content, const AtomicOptions *options)
{
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(target ? target : path);
    g_autofree char *name = g_path_get_basename(target ? target : path);

    int folder = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AtomicFile *file = folder < 0 ? NULL : atomic_file_open(folder, name, options);
    bool ok = file && atomic_file_append(file, content) && atomic_file_commit(file);
    atomic_file_free(file);
    close_quietly(folder);
    return ok;
}

bool private_file_write(const char *path, Str content)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        AtomicOptions options = {
            .mode = {MODE_KEPT, 0600}, .keeps_nothing = true, .is_durable = true};
        return atomic_file_write(path, content, &options);
    }
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0 && write_all(fd, content))
        return close(fd) == 0;
    close_quietly(fd);
    return false;
}
