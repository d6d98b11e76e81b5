#include "comm/local/download_writer.h"

#include "base/random.h"
#include "comm/local/upload_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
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

struct DownloadWriter {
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

DownloadWriter *download_writer_new(const Transfer *transfer, const char *name, CommError *error)
{
    DownloadWriter *writer = g_new(DownloadWriter, 1);

    *writer = (DownloadWriter){transfer, name, error, (uid_t)-1, (gid_t)-1, .file = -1};
    return writer;
}

static Folder *innermost(DownloadWriter *writer)
{
    return &writer->folders[writer->depth - 1];
}

static void leave_folder(DownloadWriter *writer)
{
    close(innermost(writer)->fd);
    g_free(innermost(writer)->path);
    writer->depth--;
}

void download_writer_free(DownloadWriter *writer)
{
    if (writer->file >= 0)
        close(writer->file);
    if (writer->temporary[0])
        unlinkat(innermost(writer)->fd, writer->temporary, 0);
    while (writer->depth)
        leave_folder(writer);
    g_free(writer->file_name);
    g_free(writer);
}

static bool fail(DownloadWriter *writer, const char *name)
{
    return comm_fail_errno(writer->error, "cannot write %s/%s", innermost(writer)->path, name);
}

static bool read_id(const char *text, unsigned *id)
{
    guint64 number;
    bool is_number = g_ascii_string_to_unsigned(text, 10, 0, UINT_MAX - 1, &number, NULL);

    if (is_number)
        *id = (unsigned)number;
    return is_number;
}

static bool find_accounts(DownloadWriter *writer)
{
    const char *owner = writer->transfer->owner, *group = writer->transfer->group;
    char *buffer = g_malloc(ACCOUNT_BUFFER_SIZE);
    struct passwd user_entry, *user = NULL;
    struct group group_entry, *members = NULL;

    if (owner && getpwnam_r(owner, &user_entry, buffer, ACCOUNT_BUFFER_SIZE, &user) == 0 && user)
        writer->owner = user->pw_uid;
    else if (owner && !read_id(owner, &writer->owner))
        comm_fail(writer->error, COMM_LOCAL, "this machine has no user \"%s\"", owner);
    if (group && getgrnam_r(group, &group_entry, buffer, ACCOUNT_BUFFER_SIZE, &members) == 0 &&
        members)
        writer->group = members->gr_gid;
    else if (group && !read_id(group, &writer->group))
        comm_fail(writer->error, COMM_LOCAL, "this machine has no group \"%s\"", group);
    g_free(buffer);
    return writer->error->kind == COMM_OK;
}

static bool set_owner(DownloadWriter *writer, const char *name)
{
    return (!writer->transfer->owner && !writer->transfer->group) ||
           fchownat(innermost(writer)->fd, name, writer->owner, writer->group,
                    AT_SYMLINK_NOFOLLOW) == 0;
}

/* Opens a folder that the configuration names, so links in `path` are followed. */
static bool begin(DownloadWriter *writer, const char *path, unsigned mode)
{
    char *parent = g_path_get_dirname(path);
    int fd = -1;

    writer->has_begun = true;
    if (find_accounts(writer) && g_mkdir_with_parents(parent, 0755) == 0 &&
        g_mkdir_with_parents(path, (int)mode) == 0)
        fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        writer->folders[writer->depth++] = (Folder){fd, g_strdup(path)};
    else
        comm_fail_errno(writer->error, "cannot make the folder %s", path);
    g_free(parent);
    return fd >= 0;
}

/* A copy of `name`, if it is that of one entry in the innermost folder; otherwise NULL. */
static char *checked_name(DownloadWriter *writer, Str name)
{
    if (writer->depth > writer->root_depth && writer->file < 0 && name.len && !str_is(name, ".") &&
        !str_is(name, "..") && !str_has_nul(name) && !memchr(name.ptr, '/', name.len))
        return g_strndup(name.ptr, name.len);
    comm_fail(writer->error, COMM_REMOTE,
              "cannot download %s: the host sent the unsafe name \"%.*s\"",
              writer->transfer->source, STR_ARG(name));
    return NULL;
}

static bool enter_folder(DownloadWriter *writer, const char *name, unsigned mode)
{
    int parent = innermost(writer)->fd;
    struct stat status;

    if (writer->depth - writer->root_depth >= TRANSFER_MAX_DEPTH)
        return comm_fail(writer->error, COMM_REMOTE, "%s is more than the limit of %d folders deep",
                         writer->transfer->source, TRANSFER_MAX_DEPTH);
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode))
        unlinkat(parent, name, 0);

    bool is_new = mkdirat(parent, name, 0700) == 0;
    if (is_new ? !set_owner(writer, name) : errno != EEXIST)
        return fail(writer, name);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return fail(writer, name);
    if (is_new)
        fchmod(fd, mode);
    char *path = g_build_filename(innermost(writer)->path, name, NULL);
    writer->folders[writer->depth++] = (Folder){fd, path};
    return true;
}

bool download_writer_begin_folder(DownloadWriter *writer, Str name, unsigned mode)
{
    mode = (mode & 0777) | 0700;
    if (!writer->has_begun) {
        writer->root_depth = writer->name != NULL;
        return begin(writer, writer->transfer->destination, writer->name ? 0755 : mode) &&
               (!writer->name || enter_folder(writer, writer->name, mode));
    }
    char *entry = checked_name(writer, name);
    bool ok = entry && enter_folder(writer, entry, mode);
    g_free(entry);
    return ok;
}

/* For a source that is a file: opens the folder that it goes to, and returns its name there. */
static char *place_single_file(DownloadWriter *writer)
{
    const char *destination = writer->transfer->destination;
    bool is_folder =
        g_str_has_suffix(destination, "/") || g_file_test(destination, G_FILE_TEST_IS_DIR);
    char *folder = is_folder ? g_strdup(destination) : g_path_get_dirname(destination);
    char *name = NULL;

    writer->root_depth = 1;
    if (!writer->name)
        comm_fail(writer->error, COMM_REMOTE, "%s is not a folder", writer->transfer->source);
    else if (begin(writer, folder, 0755))
        name = is_folder ? g_strdup(writer->name) : g_path_get_basename(destination);
    g_free(folder);
    return name;
}

static const char *name_temporary(DownloadWriter *writer)
{
    g_snprintf(writer->temporary, sizeof writer->temporary, ".hclrun-%016" PRIx64,
               random_up_to(UINT64_MAX));
    return writer->temporary;
}

bool download_writer_begin_file(DownloadWriter *writer, Str name, unsigned mode)
{
    const Transfer *transfer = writer->transfer;
    char *entry = writer->has_begun ? checked_name(writer, name) : place_single_file(writer);
    struct stat old;

    if (!entry)
        return false;
    g_free(writer->file_name);
    writer->file_name = entry;

    int folder = innermost(writer)->fd;
    bool replaces = fstatat(folder, entry, &old, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISLNK(old.st_mode);
    if (replaces && !S_ISREG(old.st_mode))
        return comm_fail(writer->error, COMM_LOCAL, "%s/%s is not a regular file",
                         innermost(writer)->path, entry);
    /* A host is never trusted with the set-user-ID bit, even an old file's. */
    writer->file_mode = transfer->has_mode                        ? transfer->mode
                        : replaces && !transfer->source_mode_wins ? old.st_mode & 0777
                                                                  : mode & 0777;
    writer->file =
        openat(folder, name_temporary(writer), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (writer->file < 0)
        return fail(writer, entry);
    if (replaces && fchown(writer->file, old.st_uid, old.st_gid) != 0 && errno != EPERM &&
        errno != EINVAL)
        return fail(writer, entry);
    return set_owner(writer, writer->temporary) || fail(writer, entry);
}

bool download_writer_write(DownloadWriter *writer, Str bytes)
{
    while (bytes.len) {
        ssize_t count = write(writer->file, bytes.ptr, bytes.len);
        if (count < 0)
            return fail(writer, writer->file_name);
        bytes = str_from(bytes, (size_t)count);
    }
    return true;
}

static bool put_in_place(DownloadWriter *writer, const char *name)
{
    if (renameat(innermost(writer)->fd, writer->temporary, innermost(writer)->fd, name) != 0)
        return fail(writer, name);
    writer->temporary[0] = '\0';
    return true;
}

bool download_writer_end(DownloadWriter *writer)
{
    if (writer->file >= 0) {
        bool ok = fchmod(writer->file, writer->file_mode) == 0;
        ok = close(writer->file) == 0 && ok; /* a full disk may show only now */
        writer->file = -1;
        return ok ? put_in_place(writer, writer->file_name) : fail(writer, writer->file_name);
    }
    if (writer->depth <= writer->root_depth)
        return comm_fail(writer->error, COMM_REMOTE,
                         "cannot download %s: the host ends what it never began",
                         writer->transfer->source);
    leave_folder(writer);
    return true;
}

bool download_writer_link(DownloadWriter *writer, Str name, Str target)
{
    char *entry = checked_name(writer, name), *text = g_strndup(target.ptr, target.len);
    bool ok = entry != NULL;

    if (ok && (symlinkat(text ? text : "", innermost(writer)->fd, name_temporary(writer)) != 0 ||
               !set_owner(writer, writer->temporary)))
        ok = fail(writer, entry);
    ok = ok && put_in_place(writer, entry);
    g_free(entry);
    g_free(text);
    return ok;
}

bool download_writer_is_complete(const DownloadWriter *writer)
{
    return writer->has_begun && writer->depth == writer->root_depth && writer->file < 0;
}
