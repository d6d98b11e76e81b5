#include "comm/local/download_writer.h"

#include "base/random.h"
#include "comm/local/download_claims.h"
#include "comm/local/transfer.h"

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

    AtomicFile *file; /* or NULL */
    char *file_name;
};

DownloadWriter *download_writer_new(const Transfer *transfer, const char *name, CommError *error)
{
    DownloadWriter *writer = g_new(DownloadWriter, 1);

    *writer = (DownloadWriter){
        .transfer = transfer, .name = name, .error = error, .owner = (uid_t)-1, .group = (gid_t)-1};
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
    atomic_file_free(writer->file);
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
    if (writer->depth > writer->root_depth && !writer->file && name.len && !str_is(name, ".") &&
        !str_is(name, "..") && !str_has_nul(name) && !memchr(name.ptr, '/', name.len))
        return g_strndup(name.ptr, name.len);
    comm_fail(writer->error, COMM_REMOTE,
              "cannot download %s: the host sent the unsafe name \"%.*s\"",
              writer->transfer->source, STR_ARG(name));
    return NULL;
}

static bool may_replace(DownloadWriter *writer, const char *name)
{
    const DownloadClaims *claims = writer->transfer->claims;
    g_autofree char *path = g_build_filename(innermost(writer)->path, name, NULL);
    g_autofree char *problem = claims ? download_claims_before_write(claims, path) : NULL;
    return !problem || comm_fail(writer->error, COMM_LOCAL, "cannot write %s: %s", path, problem);
}

static bool enter_folder(DownloadWriter *writer, const char *name, unsigned mode)
{
    int parent = innermost(writer)->fd;
    struct stat status;

    if (writer->depth - writer->root_depth >= TRANSFER_MAX_DEPTH)
        return comm_fail(writer->error, COMM_REMOTE, "%s is more than the limit of %d folders deep",
                         writer->transfer->source, TRANSFER_MAX_DEPTH);
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode)) {
        if (!may_replace(writer, name))
            return false;
        unlinkat(parent, name, 0);
    }

    bool is_new = mkdirat(parent, name, mode) == 0;
    if (is_new ? !set_owner(writer, name) : errno != EEXIST)
        return fail(writer, name);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return fail(writer, name);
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

static bool claim(DownloadWriter *writer, const char *name)
{
    const Transfer *transfer = writer->transfer;
    g_autofree char *path = g_build_filename(innermost(writer)->path, name, NULL);
    if (transfer->claims && download_claims_is_reserved(transfer->claims, path))
        return comm_fail(writer->error, COMM_LOCAL,
                         "%s is part of this run's state or configuration\n"
                         "Give the download another destination.",
                         path);
    const char *other =
        transfer->claims ? download_claims_add(transfer->claims, path, transfer->step) : NULL;

    if (!other)
        return may_replace(writer, name);
    return comm_fail(writer->error, COMM_LOCAL,
                     "%s is also downloaded by %s\nGive each download a destination of its own.",
                     path, other);
}

static AtomicOptions options_for(const DownloadWriter *writer, unsigned mode)
{
    const Transfer *transfer = writer->transfer;
    AtomicOptions options = {
        .mode = transfer_mode_rule(transfer, mode),
        .has_owner = transfer->owner,
        .has_group = transfer->group,
        .owner = writer->owner,
        .group = writer->group,
        .in_place = transfer->in_place,
    };
    /* A host is never trusted with the set-user-ID bit, even an old file's. */
    options.mode.revoked |= S_ISUID | S_ISGID;
    return options;
}

bool download_writer_begin_file(DownloadWriter *writer, Str name, unsigned mode)
{
    char *entry = writer->has_begun ? checked_name(writer, name) : place_single_file(writer);

    if (!entry)
        return false;
    g_free(writer->file_name);
    writer->file_name = entry;
    if (!claim(writer, entry))
        return false;

    AtomicOptions options = options_for(writer, mode);
    writer->file = atomic_file_open(innermost(writer)->fd, entry, &options);
    if (!writer->file && (errno == EISDIR || errno == ENODEV))
        return comm_fail(writer->error, COMM_LOCAL, "%s/%s is not a regular file",
                         innermost(writer)->path, entry);
    return writer->file || fail(writer, entry);
}

bool download_writer_write(DownloadWriter *writer, Str bytes)
{
    return atomic_file_append(writer->file, bytes) || fail(writer, writer->file_name);
}

bool download_writer_end(DownloadWriter *writer)
{
    if (writer->file) {
        /* A write may have failed, with more of the file still to come. */
        bool ok = writer->error->kind == COMM_OK &&
                  (atomic_file_commit(writer->file) || fail(writer, writer->file_name));
        atomic_file_free(g_steal_pointer(&writer->file));
        return ok;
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
    g_autofree char *entry = checked_name(writer, name), *text = g_strndup(target.ptr, target.len);
    g_autofree char *draft = g_strdup_printf(".hclrun-%016" PRIx64, random_up_to(UINT64_MAX));

    if (!entry || !claim(writer, entry))
        return false;
    int folder = innermost(writer)->fd;
    if (symlinkat(text ? text : "", folder, draft) == 0 && set_owner(writer, draft) &&
        renameat(folder, draft, folder, entry) == 0)
        return true;
    fail(writer, entry);
    unlinkat(folder, draft, 0);
    return false;
}

bool download_writer_is_complete(const DownloadWriter *writer)
{
    return writer->has_begun && writer->depth == writer->root_depth && !writer->file;
}
