#include "comm/local/download_writer.h"

#include "comm/local/upload_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ACCOUNT_BUFFER_SIZE = 256 << 10
}; /* a group's entry lists all its members */

typedef struct {
    int fd;
    char *path; /* for messages */
} Folder;

struct Sink {
    const Transfer *transfer;
    const char *name;
    CommError *error;
    uid_t owner; /* or -1 */
    gid_t group;

    Folder folders[TRANSFER_MAX_DEPTH + 1]; /* the first may be only the source's parent */
    size_t depth, root_depth;
    bool has_begun;

    int file; /* or -1 */
    char *file_name;
    mode_t file_mode;
    char temporary[32]; /* in the innermost folder; empty while there is none */
};

Sink *sink_new(const Transfer *transfer, const char *name, CommError *error)
{
    Sink *sink = g_new(Sink, 1);

    *sink = (Sink){transfer, name, error, (uid_t)-1, (gid_t)-1, .file = -1};
    return sink;
}

static Folder *innermost(Sink *sink)
{
    return &sink->folders[sink->depth - 1];
}

static void leave_folder(Sink *sink)
{
    close(innermost(sink)->fd);
    g_free(innermost(sink)->path);
    sink->depth--;
}

void sink_free(Sink *sink)
{
    if (sink->file >= 0)
        close(sink->file);
    if (sink->temporary[0])
        unlinkat(innermost(sink)->fd, sink->temporary, 0);
    while (sink->depth)
        leave_folder(sink);
    g_free(sink->file_name);
    g_free(sink);
}

static bool fail(Sink *sink, const char *name)
{
    return comm_fail_errno(sink->error, "cannot write %s/%s", innermost(sink)->path, name);
}

static bool read_id(const char *text, unsigned *id)
{
    guint64 number;
    bool is_number = g_ascii_string_to_unsigned(text, 10, 0, UINT_MAX - 1, &number, NULL);

    if (is_number)
        *id = (unsigned)number;
    return is_number;
}

static bool find_accounts(Sink *sink)
{
    const char *owner = sink->transfer->owner, *group = sink->transfer->group;
    char *buffer = g_malloc(ACCOUNT_BUFFER_SIZE);
    struct passwd user_entry, *user = NULL;
    struct group group_entry, *members = NULL;

    if (owner && getpwnam_r(owner, &user_entry, buffer, ACCOUNT_BUFFER_SIZE, &user) == 0 && user)
        sink->owner = user->pw_uid;
    else if (owner && !read_id(owner, &sink->owner))
        comm_fail(sink->error, COMM_LOCAL, "this machine has no user \"%s\"", owner);
    if (group && getgrnam_r(group, &group_entry, buffer, ACCOUNT_BUFFER_SIZE, &members) == 0 &&
        members)
        sink->group = members->gr_gid;
    else if (group && !read_id(group, &sink->group))
        comm_fail(sink->error, COMM_LOCAL, "this machine has no group \"%s\"", group);
    g_free(buffer);
    return sink->error->kind == COMM_OK;
}

static bool set_owner(Sink *sink, const char *name)
{
    return (!sink->transfer->owner && !sink->transfer->group) ||
           fchownat(innermost(sink)->fd, name, sink->owner, sink->group, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Opens a folder that the configuration names, so links in `path` are followed. */
static bool begin(Sink *sink, const char *path, unsigned mode)
{
    char *parent = g_path_get_dirname(path);
    int fd = -1;

    sink->has_begun = true;
    if (find_accounts(sink) && g_mkdir_with_parents(parent, 0755) == 0 &&
        g_mkdir_with_parents(path, (int)mode) == 0)
        fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        sink->folders[sink->depth++] = (Folder){fd, g_strdup(path)};
    else
        comm_fail_errno(sink->error, "cannot make the folder %s", path);
    g_free(parent);
    return fd >= 0;
}

/* A copy of `name`, if it is that of one entry in the innermost folder; otherwise NULL. */
static char *checked_name(Sink *sink, Str name)
{
    if (sink->depth > sink->root_depth && sink->file < 0 && name.len && !str_is(name, ".") &&
        !str_is(name, "..") && !str_has_nul(name) && !memchr(name.ptr, '/', name.len))
        return g_strndup(name.ptr, name.len);
    comm_fail(sink->error, COMM_REMOTE,
              "cannot download %s: the host sent the unsafe name \"%.*s\"", sink->transfer->source,
              STR_ARG(name));
    return NULL;
}

static bool enter_folder(Sink *sink, const char *name, unsigned mode)
{
    int parent = innermost(sink)->fd;
    struct stat status;

    if (sink->depth - sink->root_depth >= TRANSFER_MAX_DEPTH)
        return comm_fail(sink->error, COMM_REMOTE, "%s is more than the limit of %d folders deep",
                         sink->transfer->source, TRANSFER_MAX_DEPTH);
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode))
        unlinkat(parent, name, 0);

    bool is_new = mkdirat(parent, name, 0700) == 0;
    if (is_new ? !set_owner(sink, name) : errno != EEXIST)
        return fail(sink, name);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return fail(sink, name);
    if (is_new)
        fchmod(fd, mode);
    char *path = g_build_filename(innermost(sink)->path, name, NULL);
    sink->folders[sink->depth++] = (Folder){fd, path};
    return true;
}

bool sink_begin_folder(Sink *sink, Str name, unsigned mode)
{
    mode = (mode & 0777) | 0700;
    if (!sink->has_begun) {
        sink->root_depth = sink->name != NULL;
        return begin(sink, sink->transfer->destination, sink->name ? 0755 : mode) &&
               (!sink->name || enter_folder(sink, sink->name, mode));
    }
    char *entry = checked_name(sink, name);
    bool ok = entry && enter_folder(sink, entry, mode);
    g_free(entry);
    return ok;
}

/* For a source that is a file: opens the folder that it goes to, and returns its name there. */
static char *place_single_file(Sink *sink)
{
    const char *destination = sink->transfer->destination;
    bool is_folder =
        g_str_has_suffix(destination, "/") || g_file_test(destination, G_FILE_TEST_IS_DIR);
    char *folder = is_folder ? g_strdup(destination) : g_path_get_dirname(destination);
    char *name = NULL;

    sink->root_depth = 1;
    if (!sink->name)
        comm_fail(sink->error, COMM_REMOTE, "%s is not a folder", sink->transfer->source);
    else if (begin(sink, folder, 0755))
        name = is_folder ? g_strdup(sink->name) : g_path_get_basename(destination);
    g_free(folder);
    return name;
}

static const char *name_temporary(Sink *sink)
{
    g_snprintf(sink->temporary, sizeof sink->temporary, ".hclrun-%08x%08x", g_random_int(),
               g_random_int());
    return sink->temporary;
}

bool sink_begin_file(Sink *sink, Str name, unsigned mode)
{
    const Transfer *transfer = sink->transfer;
    char *entry = sink->has_begun ? checked_name(sink, name) : place_single_file(sink);
    struct stat old;

    if (!entry)
        return false;
    g_free(sink->file_name);
    sink->file_name = entry;

    int folder = innermost(sink)->fd;
    bool replaces = fstatat(folder, entry, &old, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISLNK(old.st_mode);
    if (replaces && !S_ISREG(old.st_mode))
        return comm_fail(sink->error, COMM_LOCAL, "%s/%s is not a regular file",
                         innermost(sink)->path, entry);
    /* A host is never trusted with the set-user-ID bit, even an old file's. */
    sink->file_mode = transfer->has_mode                        ? transfer->mode
                      : replaces && !transfer->source_mode_wins ? old.st_mode & 0777
                                                                : mode & 0777;
    sink->file =
        openat(folder, name_temporary(sink), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (sink->file < 0)
        return fail(sink, entry);
    if (replaces && fchown(sink->file, old.st_uid, old.st_gid) != 0 && errno != EPERM &&
        errno != EINVAL)
        return fail(sink, entry);
    return set_owner(sink, sink->temporary) || fail(sink, entry);
}

bool sink_write(Sink *sink, Str bytes)
{
    while (bytes.len) {
        ssize_t count = write(sink->file, bytes.ptr, bytes.len);
        if (count < 0)
            return fail(sink, sink->file_name);
        bytes = str_from(bytes, (size_t)count);
    }
    return true;
}

static bool put_in_place(Sink *sink, const char *name)
{
    if (renameat(innermost(sink)->fd, sink->temporary, innermost(sink)->fd, name) != 0)
        return fail(sink, name);
    sink->temporary[0] = '\0';
    return true;
}

bool sink_end(Sink *sink)
{
    if (sink->file >= 0) {
        bool ok = fchmod(sink->file, sink->file_mode) == 0;
        ok = close(sink->file) == 0 && ok; /* a full disk may show only now */
        sink->file = -1;
        return ok ? put_in_place(sink, sink->file_name) : fail(sink, sink->file_name);
    }
    if (sink->depth <= sink->root_depth)
        return comm_fail(sink->error, COMM_REMOTE,
                         "cannot download %s: the host ends what it never began",
                         sink->transfer->source);
    leave_folder(sink);
    return true;
}

bool sink_link(Sink *sink, Str name, Str target)
{
    char *entry = checked_name(sink, name), *text = g_strndup(target.ptr, target.len);
    bool ok = entry != NULL;

    if (ok && (symlinkat(text ? text : "", innermost(sink)->fd, name_temporary(sink)) != 0 ||
               !set_owner(sink, sink->temporary)))
        ok = fail(sink, entry);
    ok = ok && put_in_place(sink, entry);
    g_free(entry);
    g_free(text);
    return ok;
}

bool sink_is_complete(const Sink *sink)
{
    return sink->has_begun && sink->depth == sink->root_depth && sink->file < 0;
}
