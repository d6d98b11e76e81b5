/* The writer takes one file at a time, but the files of a listing are opened together, and reads
 * run ahead of it. */
#include "comm/local/download_writer.h"
#include "comm/sftp/files.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    READS_AHEAD = 64,     /* 2 MiB, for the file being taken */
    READS_IN_WAITING = 2, /* for each of the others: all of a small file, and its end */
    PERMISSION_BITS = 0777,
};

typedef struct {
    SftpRequest request;
    uint32_t length;
} Read;

typedef struct {
    Str name;
    const char *path;
    SftpAttributes attributes;
    SftpRequest opening;
    Str handle;            /* `ptr` is set once it is open */
    uint64_t taken, asked; /* offsets */
    Read reads[READS_AHEAD];
    size_t first_read, read_count;
} RemoteFile;

typedef struct {
    Sftp *sftp;
    DownloadWriter *writer;
    uint64_t received, total;
} Download;

/* Windows makes its mode bits up. */
static unsigned mode_of(const Sftp *sftp, const RemoteFile *file)
{
    if (sftp->is_windows || !file->attributes.has_mode)
        return S_ISDIR(file->attributes.mode) ? 0755 : 0644;
    return file->attributes.mode & PERMISSION_BITS;
}

/* The size is only a hint: one read at a time goes past it, until the server says it is the end. */
static void read_ahead(Sftp *sftp, RemoteFile *file, size_t most)
{
    uint64_t size = file->attributes.size;
    while (file->read_count < most && (file->asked <= size || file->read_count == 0)) {
        uint32_t length = file->asked < size ? (uint32_t)MIN(size - file->asked, SFTP_BLOCK_SIZE)
                                             : SFTP_BLOCK_SIZE;
        file->reads[(file->first_read + file->read_count++) % READS_AHEAD] =
            (Read){sftp_ask_read(sftp, file->handle, file->asked, length), length};
        file->asked += length;
    }
}

static Read next_read(RemoteFile *file)
{
    file->read_count--;
    return file->reads[file->first_read++ % READS_AHEAD];
}

static void drop_reads(Sftp *sftp, RemoteFile *file)
{
    while (file->read_count)
        sftp_ignore(sftp, next_read(file).request);
    file->asked = file->taken;
}

/* A file may end before its listed size only if it has shrunk, or is one of Linux's /sys. */
static bool check_size(Sftp *sftp, const RemoteFile *file)
{
    SftpAttributes now;
    if (file->taken >= file->attributes.size || g_str_has_prefix(file->path, "/sys/"))
        return true;
    sftp_await_attributes(sftp, sftp_ask(sftp, SFTP_FSTAT, file->handle), &now);
    return (now.has_size && now.size < file->attributes.size) ||
           comm_fail(sftp->error, COMM_REMOTE,
                     "cannot download %s: it has %" PRIu64 " bytes, and %" PRIu64 " arrived",
                     file->path, file->attributes.size, file->taken);
}

static bool take_file(Download *download, RemoteFile *file)
{
    Sftp *sftp = download->sftp;
    if (!download_writer_begin_file(download->writer, file->name, mode_of(sftp, file)))
        return false;
    while (chain_may_go_on(sftp->chain, sftp->error) && sftp_is_ok(sftp)) {
        read_ahead(sftp, file, READS_AHEAD);
        Read read = next_read(file);
        SftpReply reply = sftp_await(sftp, read.request);
        if (reply.status == SFTP_END_OF_FILE)
            return check_size(sftp, file) && download_writer_end(download->writer);
        if (reply.status != SFTP_OK)
            return sftp_refused(sftp, reply, "read", file->path);

        Str bytes = wire_string(&reply.body);
        if (bytes.len == 0 || bytes.len > read.length)
            return sftp_garbled(sftp);
        if (!sftp_is_ok(sftp) || !download_writer_write(download->writer, bytes))
            return false;
        file->taken += bytes.len;
        download->received += bytes.len;
        chain_progress(sftp->chain, download->received, download->total);
        if (bytes.len < read.length) /* the reads after it start in the wrong place */
            drop_reads(sftp, file);
    }
    return false;
}

static void take_files(Download *download, RemoteFile *files, size_t count)
{
    Sftp *sftp = download->sftp;
    for (size_t i = 0; i < count; i++)
        files[i].opening =
            sftp_ask_open(sftp, files[i].path, SFTP_FOR_READING, (SftpAttributes){0});
    for (size_t i = 0; i < count; i++) {
        SftpReply reply = sftp_await_handle(sftp, files[i].opening, &files[i].handle);
        if (reply.status == SFTP_OK)
            read_ahead(sftp, &files[i], READS_IN_WAITING);
        else
            sftp_refused(sftp, reply, "read", files[i].path);
    }
    for (size_t i = 0; i < count; i++) {
        if (sftp_is_ok(sftp))
            take_file(download, &files[i]);
        drop_reads(sftp, &files[i]);
        if (files[i].handle.ptr)
            sftp_ignore(sftp, sftp_ask(sftp, SFTP_CLOSE, files[i].handle));
    }
}

static bool take_link(Download *download, const RemoteFile *link)
{
    Sftp *sftp = download->sftp;
    SftpReply reply = sftp_await(sftp, sftp_ask(sftp, SFTP_READLINK, str_of(link->path)));
    if (reply.status != SFTP_OK)
        return sftp_refused(sftp, reply, "read the link", link->path);
    wire_u32(&reply.body); /* one name follows */
    Str target = wire_string(&reply.body);
    if (reply.body.failed)
        return sftp_garbled(sftp);
    return sftp_is_ok(sftp) && download_writer_link(download->writer, link->name, target);
}

static bool take_folder(Download *download, const RemoteFile *folder, int depth);

static bool refuse_special(Sftp *sftp, const char *path)
{
    return comm_fail(sftp->error, COMM_REMOTE, "%s is not a file, a folder or a link", path);
}

/* `listing` is a copy, since taking its entries brings other replies. */
static void take_listing(Download *download, const char *folder, Wire listing, int depth)
{
    Sftp *sftp = download->sftp;
    RemoteFile *files = g_new(RemoteFile, SFTP_FILES_AT_ONCE);
    size_t count = 0;
    for (uint32_t left = wire_u32(&listing); left && sftp_is_ok(sftp); left--) {
        RemoteFile entry = {.name = wire_string(&listing)};
        wire_string(&listing); /* as ls -l shows it */
        entry.attributes = sftp_take_attributes(&listing);
        entry.path = sftp_join(sftp, folder, str_copy(sftp->arena, entry.name).ptr);
        uint32_t mode = entry.attributes.mode;
        if (listing.failed)
            sftp_garbled(sftp);
        else if (str_is(entry.name, ".") || str_is(entry.name, ".."))
            continue;
        else if (S_ISDIR(mode))
            take_folder(download, &entry, depth + 1);
        else if (S_ISLNK(mode))
            take_link(download, &entry);
        else if (S_ISREG(mode) || !entry.attributes.has_mode)
            files[count++] = entry;
        else
            refuse_special(sftp, entry.path);

        if (count == SFTP_FILES_AT_ONCE) {
            take_files(download, files, count);
            count = 0;
        }
    }
    if (sftp_is_ok(sftp))
        take_files(download, files, count);
    g_free(files);
}

static bool take_folder(Download *download, const RemoteFile *folder, int depth)
{
    Sftp *sftp = download->sftp;
    if (depth > TRANSFER_MAX_DEPTH)
        return comm_fail(sftp->error, COMM_REMOTE, "%s lies deeper than the limit of %d folders",
                         folder->path, TRANSFER_MAX_DEPTH);
    Str handle;
    SftpReply reply =
        sftp_await_handle(sftp, sftp_ask(sftp, SFTP_OPENDIR, str_of(folder->path)), &handle);
    if (reply.status != SFTP_OK)
        return sftp_refused(sftp, reply, "list", folder->path);

    if (sftp_is_ok(sftp))
        download_writer_begin_folder(download->writer, folder->name, mode_of(sftp, folder));
    while (sftp_is_ok(sftp)) {
        reply = sftp_await(sftp, sftp_ask(sftp, SFTP_READDIR, handle));
        if (reply.status == SFTP_END_OF_FILE)
            break;
        if (reply.status != SFTP_OK)
            return sftp_refused(sftp, reply, "list", folder->path);
        char *copy = g_memdup2(reply.body.rest.ptr, reply.body.rest.len);
        take_listing(download, folder->path, (Wire){{copy, reply.body.rest.len}}, depth);
        g_free(copy);
    }
    sftp_ignore(sftp, sftp_ask(sftp, SFTP_CLOSE, handle));
    return sftp_is_ok(sftp) && download_writer_end(download->writer);
}

bool sftp_download(Sftp *sftp, const Transfer *transfer)
{
    RemoteFile *source = ARENA_NEW(sftp->arena, RemoteFile);
    source->name = STR("");
    source->path = sftp_path(sftp, transfer->source);
    SftpRequest looking = sftp_ask(sftp, SFTP_STAT, str_of(source->path));
    SftpReply reply = sftp_await_attributes(sftp, looking, &source->attributes);
    if (reply.status != SFTP_OK)
        return sftp_refused(sftp, reply, "read", source->path);
    bool is_folder = S_ISDIR(source->attributes.mode);
    if (!is_folder && source->attributes.has_mode && !S_ISREG(source->attributes.mode))
        return refuse_special(sftp, source->path);

    Download download = {sftp, .total = is_folder ? 0 : source->attributes.size};
    download.writer =
        download_writer_new(transfer, transfer_source_name(sftp->arena, source->path), sftp->error);
    if (!download.writer)
        return false;
    if (is_folder)
        take_folder(&download, source, 1);
    else
        take_files(&download, source, 1);
    download_writer_free(download.writer);
    return sftp_settle(sftp);
}
