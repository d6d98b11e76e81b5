#include "comm/local/upload_tree.h"

#include "base/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 32000, /* fits one SSH packet */
    CONTENT_MODE = 0644,
};

const char *transfer_source_name(Arena *arena, const char *source)
{
    const char *slash = strrchr(source, '/'), *name = slash ? slash + 1 : source;

    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(source, "~") == 0)
        return NULL;
    return str_copy(arena, str_of(name)).ptr;
}

static bool is_folder_of(const char *folder, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat a, b;

    return stat(folder, &a) == 0 && stat(parent, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool local_is_omitted(const char *const *omitted, const char *folder, const char *name)
{
    for (; omitted && *omitted; omitted++) {
        const char *slash = strrchr(*omitted, '/');
        if (strcmp(name, slash ? slash + 1 : *omitted) == 0 &&
            (!slash || is_folder_of(folder, *omitted)))
            return true;
    }
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const LocalEntry *)a)->name, ((const LocalEntry *)b)->name);
}

static bool list_folder(Arena *arena, const Transfer *transfer, LocalEntry *folder,
                        CommError *error)
{
    const char *separator = g_str_has_suffix(folder->path, "/") ? "" : "/";
    DIR *dir = opendir(folder->path);

    if (!dir)
        return comm_fail_errno(error, "cannot read %s", folder->path);
    for (const struct dirent *item; errno = 0, (item = readdir(dir));) {
        if (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0 ||
            local_is_omitted(transfer->omitted, folder->path, item->d_name))
            continue;
        Str path = str_printf(arena, "%s%s%s", folder->path, separator, item->d_name);
        LocalEntry child = {.name = path.ptr + path.len - strlen(item->d_name), .path = path.ptr};
        ARENA_APPEND(arena, folder->children, folder->child_count, child);
    }
    bool ok = errno == 0 || comm_fail_errno(error, "cannot read %s", folder->path);
    closedir(dir);
    if (folder->child_count)
        qsort(folder->children, folder->child_count, sizeof *folder->children, compare_names);
    return ok;
}

static bool read_link(Arena *arena, LocalEntry *link, CommError *error)
{
    char target[PATH_MAX];
    ssize_t length = readlink(link->path, target, sizeof target);

    if (length < 0)
        return comm_fail_errno(error, "cannot read %s", link->path);
    link->kind = ENTRY_LINK;
    link->content = str_copy(arena, (Str){target, (size_t)length});
    return true;
}

static bool read_entry(Arena *arena, const Transfer *transfer, LocalEntry *entry, int depth,
                       CommError *error)
{
    struct stat status;

    if ((depth ? lstat : stat)(entry->path, &status) != 0)
        return comm_fail_errno(error, "cannot read %s", entry->path);
    entry->mode = status.st_mode & 0777;
    if (S_ISLNK(status.st_mode))
        return read_link(arena, entry, error);
    if (S_ISREG(status.st_mode)) {
        entry->size = (uint64_t)status.st_size;
        return true;
    }
    if (!S_ISDIR(status.st_mode))
        return comm_fail(error, COMM_LOCAL, "%s is neither a file nor a folder", entry->path);
    if (depth >= TRANSFER_MAX_DEPTH)
        return comm_fail(error, COMM_LOCAL, "%s is more than the limit of %d folders deep",
                         entry->path, TRANSFER_MAX_DEPTH);

    entry->kind = ENTRY_FOLDER;
    if (!list_folder(arena, transfer, entry, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < entry->child_count; i++) {
        LocalEntry *child = &entry->children[i];
        if (!read_entry(arena, transfer, child, depth + 1, error))
            return false;
        if (child->kind == ENTRY_FILE && file_starts_with(child->path, transfer->omitted_opening))
            continue;
        entry->size += child->size;
        entry->children[kept++] = *child;
    }
    entry->child_count = kept;
    return true;
}

const LocalEntry *local_tree_read(Arena *arena, const Transfer *transfer, CommError *error)
{
    LocalEntry *root = ARENA_NEW(arena, LocalEntry);

    if (!transfer->source) {
        *root = (LocalEntry){
            .mode = CONTENT_MODE, .size = transfer->content.len, .content = transfer->content};
        return root;
    }
    root->name = transfer_source_name(arena, transfer->source);
    root->path = transfer->source;
    return read_entry(arena, transfer, root, 0, error) ? root : NULL;
}

static bool pass_content(Str content, bool (*take)(void *context, Str bytes), void *context)
{
    for (size_t start = 0; start < content.len; start += READ_SIZE) {
        if (!take(context, str_slice(content, start, MIN(start + READ_SIZE, content.len))))
            return false;
    }
    return true;
}

bool local_file_read(const LocalEntry *file, bool (*take)(void *context, Str bytes), void *context,
                     CommError *error)
{
    if (!file->path)
        return pass_content(file->content, take, context);

    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return comm_fail_errno(error, "cannot read %s", file->path);

    char buffer[READ_SIZE];
    uint64_t left = file->size;
    ssize_t count;
    while ((count = read(fd, buffer, sizeof buffer)) > 0 && (uint64_t)count <= left) {
        left -= (uint64_t)count;
        if (!take(context, (Str){buffer, (size_t)count})) {
            close(fd);
            return false;
        }
    }
    if (count < 0)
        comm_fail_errno(error, "cannot read %s", file->path);
    else if (count > 0 || left > 0)
        comm_fail(error, COMM_LOCAL, "%s changed while it was being sent", file->path);
    close(fd);
    return count == 0 && left == 0;
}
