/* Folders are made a level at a time. Files go in batches, each under a temporary name until the
 * server has confirmed every write, so a batch costs three round trips whatever its size. */
#include "comm/sftp/files.h"

#include <sys/stat.h>

enum {
    MODE_BITS = 07777,
    PRIVATE_MODE = 0600,
    MAX_LINKS = 40, /* in a row, as in Linux */
};

typedef struct {
    const LocalEntry *entry;
    const char *path;
    const char *draft; /* the temporary name, while that may exist */
    SftpRequest looking, making;
} Item;

typedef struct {
    Item *items;
    size_t count;
} Items;

typedef struct {
    Sftp *sftp;
    const Transfer *transfer;
    uint64_t sent, total;
    /* The file being written. */
    const Item *item;
    Str handle;
    uint64_t offset;
} Upload;

static const char *draft_beside(Sftp *sftp, const char *path)
{
    return sftp_beside(sftp, path,
                       str_printf(sftp->arena, ".hclrun-%s", sftp_random_name(sftp)).ptr);
}

static SftpRequest ask_for_two(Sftp *sftp, SftpVerb verb, const char *first, const char *second)
{
    wire_put_string(sftp_begin(sftp, verb, str_of(first)), str_of(second));
    return sftp_send(sftp);
}

static void begin_draft(Sftp *sftp, Item *item)
{
    item->draft = draft_beside(sftp, item->path);
    item->looking = sftp_ask(sftp, SFTP_LSTAT, str_of(item->path));
    if (item->entry->kind == ENTRY_LINK) {
        /* OpenSSH has these two the other way round from the draft, and others follow it. */
        item->making = ask_for_two(sftp, SFTP_SYMLINK, item->entry->content.ptr, item->draft);
        return;
    }
    SftpAttributes attributes = {.has_mode = !sftp->is_windows, .mode = PRIVATE_MODE};
    item->making = sftp_ask_open(sftp, item->draft, SFTP_FOR_WRITING | SFTP_CREATE | SFTP_EXCLUSIVE,
                                 attributes);
}

static bool send_bytes(void *context, Str bytes)
{
    Upload *upload = context;
    sftp_write(upload->sftp, upload->handle, upload->offset, bytes, upload->item->path);
    upload->offset += bytes.len;
    upload->sent += bytes.len;
    chain_progress(upload->sftp->chain, upload->sent, upload->total);
    return sftp_is_ok(upload->sftp);
}

static SftpRequest set_attributes(const Upload *upload, SftpAttributes attributes)
{
    sftp_put_attributes(sftp_begin(upload->sftp, SFTP_FSETSTAT, upload->handle), attributes);
    return sftp_send(upload->sftp);
}

/* SFTP sets owner and group together, so one that is not given is that of the file replaced, or
 * else of the draft. */
static void set_owner(const Upload *upload, const SftpAttributes *old)
{
    Sftp *sftp = upload->sftp;
    const Transfer *transfer = upload->transfer;
    SftpAttributes now = *old;
    if (!transfer->owner && !transfer->group) {
        if (old->has_owner)
            sftp_ignore(sftp,
                        set_attributes(upload, (SftpAttributes){true, false, now.uid, now.gid}));
        return;
    }
    if (!now.has_owner && !(transfer->owner && transfer->group))
        sftp_await_attributes(sftp, sftp_ask(sftp, SFTP_STAT, str_of(upload->item->draft)), &now);
    SftpAttributes wanted = {
        .has_owner = true,
        .uid = transfer->owner ? (uint32_t)g_ascii_strtoull(transfer->owner, NULL, 10) : now.uid,
        .gid = transfer->group ? (uint32_t)g_ascii_strtoull(transfer->group, NULL, 10) : now.gid,
    };
    sftp_expect(sftp, set_attributes(upload, wanted), "set the owner of", upload->item->path);
}

static void set_mode(const Upload *upload, const SftpAttributes *old)
{
    const Transfer *transfer = upload->transfer;
    uint32_t mode = upload->item->entry->mode;
    if (transfer->has_mode)
        mode = transfer->mode;
    else if (old->has_mode && !(transfer->source_mode_wins && transfer->source))
        mode = old->mode;
    SftpAttributes wanted = {.has_mode = true, .mode = mode & MODE_BITS};
    sftp_expect(upload->sftp, set_attributes(upload, wanted), "set the mode of",
                upload->item->path);
}

static void fill_draft(Upload *upload, const Item *item)
{
    Sftp *sftp = upload->sftp;
    SftpAttributes old;
    sftp_await_attributes(sftp, item->looking, &old);
    if (S_ISLNK(old.mode))
        old = (SftpAttributes){0}; /* it has no mode or owner to pass on */
    if (old.has_mode && !S_ISREG(old.mode))
        comm_fail(sftp->error, COMM_REMOTE, "cannot replace %s: it is %s", item->path,
                  S_ISDIR(old.mode) ? "a folder" : "not a regular file");
    if (item->entry->kind == ENTRY_LINK) {
        sftp_expect(sftp, item->making, "create the link", item->path);
        return;
    }
    SftpReply reply = sftp_await_handle(sftp, item->making, &upload->handle);
    if (reply.status != SFTP_OK) {
        sftp_refused(sftp, reply, "create", item->path);
        return;
    }

    upload->item = item;
    upload->offset = 0;
    if (sftp_is_ok(sftp) && local_file_read(item->entry, send_bytes, upload, sftp->error) &&
        !sftp->is_windows) {
        set_owner(upload, &old); /* first, since it clears the set-user-ID bit */
        set_mode(upload, &old);
    }
    sftp_expect(sftp, sftp_ask(sftp, SFTP_CLOSE, upload->handle), "write", item->path);
}

/* Version 3's own rename will not replace a file, so the old one steps aside first. */
static bool rename_in_steps(Sftp *sftp, const Item *item)
{
    const char *aside = draft_beside(sftp, item->path);
    bool moved =
        sftp_await(sftp, ask_for_two(sftp, SFTP_RENAME, item->path, aside)).status == SFTP_OK;
    SftpReply reply = sftp_await(sftp, ask_for_two(sftp, SFTP_RENAME, item->draft, item->path));
    bool ok = reply.status == SFTP_OK || sftp_refused(sftp, reply, "replace", item->path);
    if (moved)
        sftp_ignore(sftp, ok ? sftp_ask(sftp, SFTP_REMOVE, str_of(aside))
                             : ask_for_two(sftp, SFTP_RENAME, aside, item->path));
    return ok;
}

static void publish(Sftp *sftp, Item *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        GString *out = sftp_begin(sftp, SFTP_EXTENDED, STR("posix-rename@openssh.com"));
        wire_put_string(out, str_of(items[i].draft));
        wire_put_string(out, str_of(items[i].path));
        items[i].making = sftp_send(sftp);
    }
    for (size_t i = 0; i < count; i++) {
        SftpReply reply = sftp_await(sftp, items[i].making);
        /* A server may also deny the extension by policy, and allow the plain request. */
        bool is_lacking = reply.status == SFTP_UNSUPPORTED || reply.status == SFTP_DENIED;
        if (reply.status == SFTP_OK ||
            (is_lacking ? rename_in_steps(sftp, &items[i])
                        : sftp_refused(sftp, reply, "replace", items[i].path)))
            items[i].draft = NULL;
    }
}

static void send_batch(Upload *upload, Item *items, size_t count)
{
    Sftp *sftp = upload->sftp;
    for (size_t i = 0; i < count; i++)
        begin_draft(sftp, &items[i]);
    for (size_t i = 0; i < count; i++)
        fill_draft(upload, &items[i]);
    if (sftp_settle(sftp))
        publish(sftp, items, count);
    for (size_t i = 0; i < count; i++)
        if (items[i].draft)
            sftp_ignore(sftp, sftp_ask(sftp, SFTP_REMOVE, str_of(items[i].draft)));
}

/* One that is there already is left as it is. */
static void make_folders(Sftp *sftp, Item *folders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str path = str_of(folders[i].path);
        SftpAttributes attributes = {
            .has_mode = !sftp->is_windows,
            .mode = (folders[i].entry->mode & MODE_BITS) | S_IRWXU,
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

static bool is_missing(Sftp *sftp, const char *path)
{
    return sftp_await(sftp, sftp_ask(sftp, SFTP_STAT, str_of(path))).status == SFTP_NO_SUCH_FILE;
}

static void send_folder(Upload *upload, const LocalEntry *root, const char *destination)
{
    Sftp *sftp = upload->sftp;
    bool goes_by_name =
        root->name && !(upload->transfer->may_rename_folder && is_missing(sftp, destination));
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
    for (size_t i = 0; i < files.count && sftp_is_ok(sftp); i += SFTP_FILES_AT_ONCE)
        send_batch(upload, files.items + i, MIN(SFTP_FILES_AT_ONCE, files.count - i));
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
    send_batch(upload, item, 1);
}

bool sftp_upload(Sftp *sftp, const Transfer *transfer, const LocalEntry *root)
{
    Upload upload = {sftp, transfer, .total = root->size};
    const char *destination = sftp_path(sftp, transfer->destination);
    (root->kind == ENTRY_FOLDER ? send_folder : send_file)(&upload, root, destination);
    return sftp_settle(sftp);
}
