#include "comm/local/upload_tree.h"

#include "base/source.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CONTENT_MODE = 0644
};

typedef struct {
    Arena *arena;
    const TreeFilter *filter;
    size_t root_length; /* of a path, up to where the part below the root starts */
    CommError *error;
    int error_number;
} Walk;

FileStamp file_stamp(const struct stat *status)
{
    return (FileStamp){
        .device = (int64_t)status->st_dev,
        .inode = (int64_t)status->st_ino,
        .mode = status->st_mode,
        .size = status->st_size,
        .changed_seconds = status->st_ctim.tv_sec,
        .changed_nanoseconds = status->st_ctim.tv_nsec,
    };
}

static bool is_folder_of(const char *folder, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat a, b;

    return stat(folder, &a) == 0 && stat(parent, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* `folder` is NULL for one on a host. */
static bool is_omitted(const TreeFilter *filter, const char *folder, const char *name)
{
    for (const char *const *item = filter->omitted; item && *item; item++) {
        const char *slash = strrchr(*item, '/'), *last = slash ? slash + 1 : *item;
        if ((strcmp(last, name) == 0 || (last[0] == '*' && fnmatch(last, name, 0) == 0)) &&
            (!slash || (folder && is_folder_of(folder, *item))))
            return true;
    }
    return filter->omits_git && strcmp(name, ".git") == 0;
}

static bool is_excluded(const TreeFilter *filter, const char *path)
{
    g_autofree char *text = filter->excluded_count ? g_utf8_make_valid(path, -1) : NULL;

    for (size_t i = 0; i < filter->excluded_count; i++) {
        if (g_regex_match(filter->excluded[i], text, 0, NULL))
            return true;
    }
    return false;
}

bool tree_filter_leaves_out(const TreeFilter *filter, const char *path)
{
    const char *slash = strrchr(path, '/');
    return is_omitted(filter, NULL, slash ? slash + 1 : path) || is_excluded(filter, path);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const LocalEntry *)a)->name, ((const LocalEntry *)b)->name);
}

static bool fail_to_read(Walk *walk, const char *path)
{
    walk->error_number = errno;
    return comm_fail_errno(walk->error, "cannot read %s", path);
}

static bool list_folder(Walk *walk, LocalEntry *folder)
{
    const char *separator = g_str_has_suffix(folder->path, "/") ? "" : "/";
    const TreeFilter *filter = walk->filter;
    DIR *dir = opendir(folder->path);

    if (!dir)
        return fail_to_read(walk, folder->path);
    for (const struct dirent *item; errno = 0, (item = readdir(dir));) {
        if (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0 ||
            is_omitted(filter, folder->path, item->d_name))
            continue;
        Str path = str_printf(walk->arena, "%s%s%s", folder->path, separator, item->d_name);
        LocalEntry child = {.name = path.ptr + path.len - strlen(item->d_name), .path = path.ptr};
        if (!is_excluded(filter, path.ptr + walk->root_length) &&
            !(filter->omits && filter->omits(filter->context, path.ptr)))
            ARENA_APPEND(walk->arena, folder->children, folder->child_count, child);
    }
    bool ok = errno == 0 || fail_to_read(walk, folder->path);
    closedir(dir);
    if (folder->child_count)
        qsort(folder->children, folder->child_count, sizeof *folder->children, compare_names);
    return ok;
}

static bool read_link(Walk *walk, LocalEntry *link)
{
    char target[PATH_MAX];
    ssize_t length = readlink(link->path, target, sizeof target);

    if (length < 0)
        return fail_to_read(walk, link->path);
    link->kind = ENTRY_LINK;
    link->content = str_copy(walk->arena, (Str){target, (size_t)length});
    return true;
}

static bool list_entry(Walk *walk, LocalEntry *entry, int depth)
{
    struct stat status;

    if ((depth ? lstat : stat)(entry->path, &status) != 0)
        return fail_to_read(walk, entry->path);
    entry->mode = status.st_mode & ACCESSPERMS;
    entry->stamp = file_stamp(&status);
    if (S_ISLNK(status.st_mode))
        return read_link(walk, entry);
    if (S_ISREG(status.st_mode)) {
        entry->size = (uint64_t)status.st_size;
        return true;
    }
    if (!S_ISDIR(status.st_mode)) {
        walk->error_number = depth ? ENOTSUP : ENODEV;
        return comm_fail(walk->error, COMM_LOCAL, "%s is neither a file nor a folder", entry->path);
    }
    if (depth >= TRANSFER_MAX_DEPTH) {
        walk->error_number = ENOTSUP;
        return comm_fail(walk->error, COMM_LOCAL, "%s is more than the limit of %d folders deep",
                         entry->path, TRANSFER_MAX_DEPTH);
    }

    entry->kind = ENTRY_FOLDER;
    if (!list_folder(walk, entry))
        return false;
    for (size_t i = 0; i < entry->child_count; i++) {
        if (!list_entry(walk, &entry->children[i], depth + 1))
            return false;
        entry->size += entry->children[i].size;
    }
    return true;
}

LocalEntry *local_tree_list(Arena *arena, const char *path, const TreeFilter *filter,
                            CommError *error)
{
    Walk walk = {.arena = arena,
                 .filter = filter,
                 .root_length = strlen(path) + !g_str_has_suffix(path, "/"),
                 .error = error};
    LocalEntry *root = ARENA_NEW(arena, LocalEntry);

    root->name = transfer_source_name(arena, path);
    root->path = str_copy(arena, str_of(path)).ptr;
    if (list_entry(&walk, root, 0))
        return root;
    errno = walk.error_number;
    return NULL;
}

void local_tree_prune(LocalEntry *root, const TreeFilter *filter)
{
    size_t kept = 0;

    if (root->kind != ENTRY_FOLDER)
        return;
    root->size = 0;
    for (size_t i = 0; i < root->child_count; i++) {
        LocalEntry *child = &root->children[i];
        if (child->kind == ENTRY_FILE &&
            regular_file_starts_with(child->path, filter->omitted_opening))
            continue;
        local_tree_prune(child, filter);
        root->size += child->size;
        root->children[kept++] = *child;
    }
    root->child_count = kept;
}

const LocalEntry *local_tree_read(Arena *arena, const Transfer *transfer, CommError *error)
{
    if (transfer->tree)
        return transfer->tree;
    if (!transfer->source) {
        LocalEntry content = {
            .mode = CONTENT_MODE, .size = transfer->content.len, .content = transfer->content};
        return arena_copy(arena, &content, sizeof content);
    }
    LocalEntry *root = local_tree_list(arena, transfer->source, &transfer->filter, error);
    if (root)
        local_tree_prune(root, &transfer->filter);
    return root;
}
