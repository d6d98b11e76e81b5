/* Decides where an upload goes, and makes its folders a level at a time. */
#include "comm/sftp/batch.h"

#include <sys/stat.h>

enum {
    MAX_LINKS = 40 /* in a row, as in Linux */
};

typedef struct {
    Item *items;
    size_t count;
} Items;

/* One that is there already is left as it is. */
static void make_folders(Sftp *sftp, Item *folders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str path = str_of(folders[i].path);
        SftpAttributes attributes = {
            .has_mode = !sftp->is_windows,
            .mode = folders[i].entry->mode | S_IRWXU,
        };
        sftp_put_attributes(sftp_begin(sftp, SFTP_MKDIR, path), attributes);
        folders[i].making = sftp_send(sftp);
        folders[i].looking = sftp_ask(sftp, SFTP_STAT, path);
    }
    for (size_t i = 0; i < count; i++) {
        SftpAttributes found;
        sftp_await_attributes(sftp, folders[i].looking, &found);
        SftpReply reply = sftp_await(sftp, folders[i].making);
        if (found.has_mode && !S_ISDIR(found.mode))
            comm_fail(sftp->error, COMM_REMOTE, "%s is not a folder", folders[i].path);
        else if (reply.status != SFTP_OK && !found.has_mode)
            sftp_refused(sftp, reply, "create the folder", folders[i].path);
    }
}

static void add_children(Sftp *sftp, Item folder, Items *folders, Items *files)
{
    sftp_sweep_beside(sftp, sftp_join(sftp, folder.path, ""));
    for (size_t i = 0; i < folder.entry->child_count; i++) {
        const LocalEntry *child = &folder.entry->children[i];
        Item item = {child, sftp_join(sftp, folder.path, child->name)};
        Items *list = child->kind == ENTRY_FOLDER ? folders : files;
        ARENA_APPEND(sftp->arena, list->items, list->count, item);
    }
}

static bool takes_place_of(const Upload *upload, const char *destination)
{
    Sftp *sftp = upload->sftp;
    if (upload->transfer->placement != FOLDER_AS_WITH_SCP)
        return upload->transfer->placement == FOLDER_AS_DESTINATION;
    SftpReply reply = sftp_await(sftp, sftp_ask(sftp, SFTP_STAT, str_of(destination)));
    bool is_missing = reply.status == SFTP_NO_SUCH_FILE;
    if (sftp_is_ok(sftp))
        chain_result(sftp->chain)->placement =
            is_missing ? FOLDER_AS_DESTINATION : FOLDER_INTO_DESTINATION;
    return is_missing;
}

static void send_folder(Upload *upload, const LocalEntry *root, const char *destination)
{
    Sftp *sftp = upload->sftp;
    bool goes_by_name = root->name && !takes_place_of(upload, destination);
    if (!sftp_make_parents(sftp, sftp_join(sftp, destination, "")))
        return;

    Items level = {0};
    Items files = {0};
    LocalEntry holder = {.children = (LocalEntry *)root, .child_count = 1};
    add_children(sftp, (Item){goes_by_name ? &holder : root, destination}, &level, &files);
    while (level.count && sftp_is_ok(sftp)) {
        make_folders(sftp, level.items, level.count);
        Items below = {0};
        for (size_t i = 0; i < level.count; i++)
            add_children(sftp, level.items[i], &below, &files);
        level = below;
    }
    batch_send(upload, files.items, files.count);
}

/* `reading` is the SFTP_READLINK of `path`. The last link need not lead to a file that exists. */
static const char *follow_links(Sftp *sftp, const char *path, SftpRequest reading)
{
    const char *start = path;
    for (int count = 0;; count++) {
        const char *target = sftp_link_target(sftp, path, sftp_await(sftp, reading));
        if (target && count == MAX_LINKS)
            comm_fail(sftp->error, COMM_REMOTE, "cannot write %s: it is a link that leads nowhere",
                      start);
        if (!target || !sftp_is_ok(sftp))
            return path;
        path = target;
        reading = sftp_ask(sftp, SFTP_READLINK, str_of(path));
    }
}

static void send_file(Upload *upload, const LocalEntry *file, const char *destination)
{
    Sftp *sftp = upload->sftp;
    bool is_folder = g_str_has_suffix(destination, "/");
    SftpRequest looking = sftp_ask(sftp, SFTP_STAT, str_of(destination));
    SftpRequest reading = sftp_ask(sftp, SFTP_READLINK, str_of(destination));
    if (file->name || !is_folder)
        sftp_make_parents(sftp, destination);
    SftpAttributes found;
    sftp_await_attributes(sftp, looking, &found);
    is_folder |= S_ISDIR(found.mode);

    if (is_folder && !file->name) {
        comm_fail(sftp->error, COMM_REMOTE, "%s is a folder, and content needs the name of a file",
                  destination);
    } else if (is_folder) {
        sftp_ignore(sftp, reading);
        destination = sftp_join(sftp, destination, file->name);
        reading = sftp_ask(sftp, SFTP_READLINK, str_of(destination));
    }
    Item *item = ARENA_NEW(sftp->arena, Item);
    *item = (Item){file, follow_links(sftp, destination, reading)};
    if (!sftp_is_ok(sftp))
        return;
    sftp_sweep_beside(sftp, item->path);
    batch_send(upload, item, 1);
}

bool sftp_upload(Sftp *sftp, const Transfer *transfer, const LocalEntry *root)
{
    Upload upload = {.sftp = sftp, .transfer = transfer, .total = root->size};
    const char *destination = sftp_path(sftp, transfer->destination);
    (root->kind == ENTRY_FOLDER ? send_folder : send_file)(&upload, root, destination);
    return sftp_settle(sftp);
}
