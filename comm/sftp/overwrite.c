/* SFTP shows neither a file's ACL nor its attributes nor its hard links, so the only way to keep
 * them is to write into the file. OpenSSH 9 and later copy the draft on the host. Other servers are
 * sent the content a second time.
 *
 * The extensions are those of OpenSSH's PROTOCOL file. */
#include "comm/sftp/batch.h"

#include <sys/stat.h>

enum {
    DISK_BLOCK = 4096 /* by which a file is taken to grow */
};

typedef struct {
    Item *item;
    mode_t mode, mode_now;
    Str draft, target; /* handles; `ptr` is set while one is open */
    SftpRequest opening_draft, opening_target, measuring, probing;
} Overwrite;

static SftpRequest ask_to_open(Sftp *sftp, const char *path, uint32_t flags)
{
    return sftp_ask_open(sftp, path, flags, (SftpAttributes){0});
}

static uint64_t growth_in_blocks(const Item *item)
{
    uint64_t old = (item->old.size + DISK_BLOCK - 1) / DISK_BLOCK;
    uint64_t new = (item->entry->size + DISK_BLOCK - 1) / DISK_BLOCK;
    return new > old ? new - old : 0;
}

static void begin(const Upload *upload, Overwrite *file)
{
    Sftp *sftp = upload->sftp;
    const Item *item = file->item;
    ModeRule rule = transfer_mode_rule(upload->transfer, item->entry->mode);
    SftpAttributes owner = batch_owner(upload->transfer, &item->old);

    /* These bits gave the rights of the old owner and group, and must not give the new one's. */
    rule.revoked |= owner.uid != item->old.uid ? S_ISUID : 0;
    rule.revoked |= owner.gid != item->old.gid ? S_ISGID : 0;
    file->mode = mode_of_replaced_file(&rule, item->old.mode);
    file->mode_now = item->old.mode & ALLPERMS;
    file->opening_target = ask_to_open(sftp, item->path, SFTP_FOR_WRITING);
    if (item->draft)
        file->opening_draft = ask_to_open(sftp, item->draft, SFTP_FOR_READING);
    if (growth_in_blocks(item)) {
        wire_put_string(sftp_begin(sftp, SFTP_EXTENDED, STR("statvfs@openssh.com")),
                        str_of(item->path));
        file->measuring = sftp_send(sftp);
    }
}

/* So that a full disk shows before the old content is touched. The kernel's file systems have no
 * blocks at all. `taken` is what the files before this one will need. */
static void check_room(Sftp *sftp, const Overwrite *file, uint64_t *taken)
{
    SftpReply reply = sftp_await(sftp, file->measuring);
    wire_u64(&reply.body); /* f_bsize */
    uint64_t unit = wire_u64(&reply.body), blocks = wire_u64(&reply.body);
    wire_u64(&reply.body); /* f_bfree */
    uint64_t available = wire_u64(&reply.body);

    *taken += growth_in_blocks(file->item) * DISK_BLOCK;
    if (reply.status == SFTP_OK && !reply.body.failed && blocks && unit &&
        available < *taken / unit)
        comm_fail(sftp->error, COMM_REMOTE, "cannot write %s: No space left on device",
                  file->item->path);
}

/* A read-only file is its owner's to replace. */
static SftpReply open_read_only_file(Sftp *sftp, Overwrite *file)
{
    Str path = str_of(file->item->path);
    SftpAttributes old = {.has_mode = true, .mode = file->mode_now}, writable = old;

    writable.mode |= S_IWUSR;
    sftp_ignore(sftp, sftp_ask_to_set(sftp, SFTP_SETSTAT, path, writable));
    SftpRequest opening = ask_to_open(sftp, path.ptr, SFTP_FOR_WRITING);
    sftp_ignore(sftp, sftp_ask_to_set(sftp, SFTP_SETSTAT, path, old));
    return sftp_await_handle(sftp, opening, &file->target);
}

/* A program that is running cannot be written to, but can be renamed over. */
static void prepare_rename(const Upload *upload, const Overwrite *file)
{
    Sftp *sftp = upload->sftp;
    const Item *item = file->item;
    SftpAttributes owner = batch_owner(upload->transfer, &item->old);

    if (item->old.has_owner)
        sftp_expect(sftp, sftp_ask_to_set(sftp, SFTP_SETSTAT, str_of(item->draft), owner),
                    "write to, or keep the owner of,", item->path);
    batch_set_mode(upload, item, SFTP_SETSTAT, str_of(item->draft), file->mode);
}

static void finish_opening(const Upload *upload, Overwrite *file)
{
    Sftp *sftp = upload->sftp;
    const Item *item = file->item;

    if (item->draft)
        sftp_await_handle(sftp, file->opening_draft, &file->draft);
    SftpReply reply = sftp_await_handle(sftp, file->opening_target, &file->target);
    if (reply.status == SFTP_DENIED && !(file->mode_now & S_IWUSR) && !sftp->is_windows)
        reply = open_read_only_file(sftp, file);
    if (reply.status == SFTP_OK)
        return;
    if (sftp->is_windows || upload->transfer->in_place || item->is_staged_elsewhere)
        sftp_refused(sftp, reply, "write", item->path);
    else
        prepare_rename(upload, file);
}

/* From `offset` to the end of the draft. */
static SftpRequest ask_to_copy(Sftp *sftp, const Overwrite *file, uint64_t offset)
{
    GString *out = sftp_begin(sftp, SFTP_EXTENDED, STR("copy-data"));
    wire_put_string(out, file->draft);
    wire_put_u64(out, offset);
    wire_put_u64(out, 0);
    wire_put_string(out, file->target);
    wire_put_u64(out, offset);
    return sftp_send(sftp);
}

/* While it is written, only those may read the file who may both before and after. */
static void restrict_access(const Upload *upload, Overwrite *file)
{
    Sftp *sftp = upload->sftp;
    const Transfer *transfer = upload->transfer;
    const Item *item = file->item;

    if (transfer->owner || transfer->group)
        sftp_expect(
            sftp,
            sftp_ask_to_set(sftp, SFTP_FSETSTAT, file->target, batch_owner(transfer, &item->old)),
            "set the owner of", item->path);
    if (file->mode != file->mode_now) {
        file->mode_now &= file->mode;
        batch_set_mode(upload, item, SFTP_FSETSTAT, file->target, file->mode_now);
    }
    /* To copy nothing shows whether the server can copy. */
    if (file->draft.ptr)
        file->probing = ask_to_copy(sftp, file, item->entry->size);
}

static void write_content(Upload *upload, Overwrite *file)
{
    Sftp *sftp = upload->sftp;
    Item *item = file->item;
    SftpAttributes size = {.has_size = true, .size = item->entry->size};

    if (file->draft.ptr && sftp_await(sftp, file->probing).status == SFTP_OK) {
        sftp_expect(sftp, ask_to_copy(sftp, file, 0), "write", item->path);
    } else {
        upload->total += item->draft ? item->entry->size : 0;
        if (!batch_write(upload, item, file->target))
            return;
    }
    if (item->old.size > size.size || !item->old.has_size)
        sftp_expect(sftp, sftp_ask_to_set(sftp, SFTP_FSETSTAT, file->target, size), "shorten",
                    item->path);
    /* Writing clears the set-user-ID bit. */
    if (file->mode != file->mode_now || file->mode > ACCESSPERMS)
        batch_set_mode(upload, item, SFTP_FSETSTAT, file->target, file->mode);
    item->is_in_place = true;
}

static void close_handles(Sftp *sftp, const Overwrite *file)
{
    if (file->draft.ptr)
        sftp_ignore(sftp, sftp_ask(sftp, SFTP_CLOSE, file->draft));
    if (file->target.ptr)
        sftp_expect(sftp, sftp_ask(sftp, SFTP_CLOSE, file->target), "write", file->item->path);
}

void batch_overwrite(Upload *upload, Item *items, size_t count)
{
    Sftp *sftp = upload->sftp;
    Overwrite files[SFTP_FILES_AT_ONCE], *end = files;
    uint64_t taken = 0;

    for (size_t i = 0; i < count; i++) {
        if (!item_replaces_file(&items[i]))
            continue;
        *end = (Overwrite){.item = &items[i]};
        begin(upload, end++);
    }
    for (Overwrite *file = files; file < end; file++) {
        finish_opening(upload, file);
        if (growth_in_blocks(file->item))
            check_room(sftp, file, &taken);
    }
    for (Overwrite *file = files; file < end && sftp_is_ok(sftp); file++) {
        if (file->target.ptr)
            restrict_access(upload, file);
    }
    sftp_settle(sftp);
    for (Overwrite *file = files; file < end; file++) {
        if (file->target.ptr && sftp_is_ok(sftp))
            write_content(upload, file);
        close_handles(sftp, file);
    }
}
