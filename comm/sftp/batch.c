#include "comm/sftp/batch.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    PRIVATE_MODE = 0600
};

typedef struct {
    Upload *upload;
    const Item *item;
    Str handle;
    uint64_t offset;
} Writer;

static bool write_piece(void *context, Str bytes)
{
    Writer *writer = context;
    Upload *upload = writer->upload;

    sftp_write(upload->sftp, writer->handle, writer->offset, bytes, writer->item->path);
    writer->offset += bytes.len;
    upload->sent += bytes.len;
    chain_progress(upload->sftp->chain, upload->sent, upload->total);
    return sftp_is_ok(upload->sftp);
}

bool batch_write(Upload *upload, const Item *item, Str handle)
{
    Writer writer = {.upload = upload, .item = item, .handle = handle};
    return sftp_is_ok(upload->sftp) &&
           local_file_read(item->entry, write_piece, &writer, upload->sftp->error);
}

void batch_set_mode(const Upload *upload, const Item *item, SftpVerb verb, Str subject, mode_t mode)
{
    Sftp *sftp = upload->sftp;
    if (sftp->is_windows)
        return;
    SftpRequest request =
        sftp_ask_to_set(sftp, verb, subject, (SftpAttributes){.has_mode = true, .mode = mode});
    if (upload->transfer->has_mode)
        sftp_expect(sftp, request, "set the mode of", item->path);
    else
        sftp_ignore(sftp, request);
}

SftpAttributes batch_owner(const Transfer *transfer, const SftpAttributes *like)
{
    return (SftpAttributes){
        .has_owner = true,
        .uid = transfer->owner ? (uint32_t)g_ascii_strtoull(transfer->owner, NULL, 10) : like->uid,
        .gid = transfer->group ? (uint32_t)g_ascii_strtoull(transfer->group, NULL, 10) : like->gid,
    };
}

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

static void find_old_file(Sftp *sftp, Item *item)
{
    SftpAttributes found;
    sftp_await_attributes(sftp, item->looking, &found);
    if (S_ISREG(found.mode) && item->entry->kind == ENTRY_FILE)
        item->old = found;
    else if (found.has_mode && !S_ISREG(found.mode) && !S_ISLNK(found.mode))
        comm_fail(sftp->error, COMM_REMOTE, "cannot replace %s: it is %s", item->path,
                  S_ISDIR(found.mode) ? "a folder" : "not a regular file");
}

/* A new file is created with its mode, so that the server's umask applies. On Windows it is given
 * none, and inherits its folder's ACL. */
static SftpRequest ask_to_create(const Upload *upload, const Item *item)
{
    const Transfer *transfer = upload->transfer;
    bool is_private = item_replaces_file(item) || transfer->has_mode;
    SftpAttributes attributes = {
        .has_mode = is_private || !upload->sftp->is_windows,
        .mode = is_private ? PRIVATE_MODE : transfer_mode_rule(transfer, item->entry->mode).mode,
    };
    return sftp_ask_open(upload->sftp, item->draft, SFTP_FOR_WRITING | SFTP_CREATE | SFTP_EXCLUSIVE,
                         attributes);
}

static void begin_draft(const Upload *upload, Item *item)
{
    Sftp *sftp = upload->sftp;
    item->draft = draft_beside(sftp, item->path);
    /* OpenSSH has a link's two paths the other way round from the standard, and others follow it.
     */
    item->making = item->entry->kind == ENTRY_LINK
                       ? ask_for_two(sftp, SFTP_SYMLINK, item->entry->content.ptr, item->draft)
                       : ask_to_create(upload, item);
}

/* A file may be writable in a folder that is not. If the host has no room for a draft at all, the
 * item is left without one. */
static bool open_draft(const Upload *upload, Item *item, Str *handle)
{
    static const char *const elsewhere[] = {"./", "/tmp/"};
    Sftp *sftp = upload->sftp;
    SftpReply reply = sftp_await_handle(sftp, item->making, handle);

    if (reply.status != SFTP_OK && !item_replaces_file(item))
        return sftp_refused(sftp, reply, "create", item->path);
    for (size_t i = 0; reply.status != SFTP_OK && i < G_N_ELEMENTS(elsewhere); i++) {
        item->is_staged_elsewhere = true;
        item->draft = draft_beside(sftp, elsewhere[i]);
        reply = sftp_await_handle(sftp, ask_to_create(upload, item), handle);
    }
    if (reply.status != SFTP_OK)
        item->draft = NULL;
    return item->draft != NULL;
}

static void set_owner(const Upload *upload, const Item *item, Str handle)
{
    Sftp *sftp = upload->sftp;
    const Transfer *transfer = upload->transfer;
    SftpAttributes now = {0};

    if (!transfer->owner && !transfer->group)
        return;
    if (!transfer->owner || !transfer->group)
        sftp_await_attributes(sftp, sftp_ask(sftp, SFTP_FSTAT, handle), &now);
    sftp_expect(sftp, sftp_ask_to_set(sftp, SFTP_FSETSTAT, handle, batch_owner(transfer, &now)),
                "set the owner of", item->path);
}

static void fill_draft(Upload *upload, Item *item)
{
    Sftp *sftp = upload->sftp;
    Str handle;

    if (item->entry->kind == ENTRY_LINK) {
        sftp_expect(sftp, item->making, "create the link", item->path);
        return;
    }
    if (!open_draft(upload, item, &handle))
        return;

    bool is_new = !item_replaces_file(item);
    if (is_new)
        set_owner(upload, item, handle);
    /* The mode comes last, since a write or a new owner clears the set-user-ID bit. */
    if (batch_write(upload, item, handle) && is_new && upload->transfer->has_mode)
        batch_set_mode(upload, item, SFTP_FSETSTAT, handle, upload->transfer->mode);
    sftp_expect(sftp, sftp_ask(sftp, SFTP_CLOSE, handle), "write", item->path);
    item->looking = sftp_ask(sftp, SFTP_LSTAT, str_of(item->draft));
}

static void check_size(Sftp *sftp, const Item *item)
{
    SftpAttributes found;
    sftp_await_attributes(sftp, item->looking, &found);
    if (found.has_size && found.size != item->entry->size)
        comm_fail(sftp->error, COMM_REMOTE,
                  "cannot write %s: %" PRIu64 " of %" PRIu64 " bytes arrived", item->path,
                  found.size, item->entry->size);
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

static void rename_drafts(Sftp *sftp, Item *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (items[i].is_in_place)
            continue;
        GString *out = sftp_begin(sftp, SFTP_EXTENDED, STR("posix-rename@openssh.com"));
        wire_put_string(out, str_of(items[i].draft));
        wire_put_string(out, str_of(items[i].path));
        items[i].making = sftp_send(sftp);
    }
    for (size_t i = 0; i < count; i++) {
        if (items[i].is_in_place)
            continue;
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
        find_old_file(sftp, &items[i]);
    if (!sftp_is_ok(sftp))
        return;
    for (size_t i = 0; i < count; i++)
        begin_draft(upload, &items[i]);
    for (size_t i = 0; i < count; i++)
        fill_draft(upload, &items[i]);
    for (size_t i = 0; i < count && sftp_is_ok(sftp); i++) {
        if (items[i].draft && items[i].entry->kind == ENTRY_FILE)
            check_size(sftp, &items[i]);
    }
    if (sftp_settle(sftp))
        batch_overwrite(upload, items, count);
    if (sftp_settle(sftp))
        rename_drafts(sftp, items, count);
    for (size_t i = 0; i < count; i++) {
        if (items[i].draft)
            sftp_ignore(sftp, sftp_ask(sftp, SFTP_REMOVE, str_of(items[i].draft)));
    }
}

void batch_send(Upload *upload, Item *items, size_t count)
{
    Sftp *sftp = upload->sftp;
    size_t asked = 0;

    for (size_t start = 0; start < count && sftp_is_ok(sftp); start += SFTP_FILES_AT_ONCE) {
        /* A batch ahead, so that only the first waits for this. */
        for (; asked < MIN(count, start + (size_t)2 * SFTP_FILES_AT_ONCE); asked++)
            items[asked].looking = sftp_ask(sftp, SFTP_LSTAT, str_of(items[asked].path));
        send_batch(upload, items + start, MIN(SFTP_FILES_AT_ONCE, count - start));
    }
}
