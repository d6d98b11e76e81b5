#include "comm/sftp/files.h"

#include "base/random.h"

#include <inttypes.h>
#include <sys/stat.h>

static bool has_drive(const char *path)
{
    return g_ascii_isalpha(path[0]) && path[1] == ':';
}

const char *sftp_path(Sftp *sftp, const char *path)
{
    char *copy = arena_copy(sftp->arena, path, strlen(path) + 1);
    if (sftp->is_windows) {
        g_strdelimit(copy, "\\", '/');
        copy += copy[0] == '/' && has_drive(copy + 1);
        if (has_drive(copy))
            copy[0] = g_ascii_toupper(copy[0]);
        if (has_drive(copy) && copy[2] == '\0')
            return sftp_join(sftp, copy, "");
    }
    /* A server starts in the user's home. */
    if (strcmp(copy, "~") == 0)
        return "./";
    if (g_str_has_prefix(copy, "~/"))
        copy[0] = '.';
    return copy;
}

const char *sftp_join(Sftp *sftp, const char *folder, const char *name)
{
    const char *slash = g_str_has_suffix(folder, "/") ? "" : "/";
    return str_printf(sftp->arena, "%s%s%s", folder, slash, name).ptr;
}

const char *sftp_beside(Sftp *sftp, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return str_printf(sftp->arena, "%.*s%s", slash ? (int)(slash - path) + 1 : 0, path, name).ptr;
}

const char *sftp_link_target(Sftp *sftp, const char *path, SftpReply reply)
{
    wire_u32(&reply.body); /* one name follows */
    const char *target = str_copy(sftp->arena, wire_string(&reply.body)).ptr;
    if (reply.status != SFTP_OK || !*target)
        return NULL;
    if (target[0] != '/' && !(sftp->is_windows && has_drive(target)))
        target = sftp_beside(sftp, path, target);
    return sftp->is_windows ? sftp_path(sftp, target) : target;
}

const char *sftp_random_name(Sftp *sftp)
{
    const char *tag = chain_job(sftp->chain, 0)->tag;
    return str_printf(sftp->arena, "%s%012" PRIx64, tag, random_up_to(UINT64_MAX >> 16)).ptr;
}

void sftp_sweep_beside(Sftp *sftp, const char *path)
{
    const Job *job = chain_job(sftp->chain, 0);
    if (!job->may_find_leftovers)
        return;
    Str folder = str_of(sftp_beside(sftp, path, ".")), handle;
    if (sftp_await_handle(sftp, sftp_ask(sftp, SFTP_OPENDIR, folder), &handle).status != SFTP_OK)
        return;

    while (sftp_is_ok(sftp)) {
        SftpReply reply = sftp_await(sftp, sftp_ask(sftp, SFTP_READDIR, handle));
        if (reply.status != SFTP_OK)
            break;
        for (uint32_t left = wire_u32(&reply.body); left && !reply.body.failed; left--) {
            Str name = wire_string(&reply.body);
            wire_string(&reply.body); /* as ls -l shows it */
            sftp_take_attributes(&reply.body);
            if (str_find(name, str_of(job->tag)) == STR_NOT_FOUND)
                continue;
            name = str_copy(sftp->arena, name);
            if (!strpbrk(name.ptr, "/\\"))
                sftp_ignore(sftp,
                            sftp_ask(sftp, SFTP_REMOVE, str_of(sftp_beside(sftp, path, name.ptr))));
        }
    }
    sftp_ignore(sftp, sftp_ask(sftp, SFTP_CLOSE, handle));
}

/* Another job may make it at the same moment, so what counts is whether it is there afterwards. */
static bool make_folder(Sftp *sftp, const char *path)
{
    sftp_put_attributes(sftp_begin(sftp, SFTP_MKDIR, str_of(path)), (SftpAttributes){0});
    SftpRequest making = sftp_send(sftp);
    SftpAttributes found;
    sftp_await_attributes(sftp, sftp_ask(sftp, SFTP_STAT, str_of(path)), &found);
    SftpReply reply = sftp_await(sftp, making);
    return reply.status == SFTP_OK || S_ISDIR(found.mode) ||
           sftp_refused(sftp, reply, "create the folder", path);
}

bool sftp_make_parents(Sftp *sftp, const char *path)
{
    typedef struct {
        const char *path;
        SftpRequest request;
    } Parent;
    Parent *parents = NULL;
    size_t count = 0;
    size_t root = sftp->is_windows && has_drive(path) ? strlen("C:/") : 1;
    for (size_t end = root, length = strlen(path); end < length; end++) {
        if (path[end] == '/' && path[end - 1] != '/') {
            Str parent = str_copy(sftp->arena, (Str){path, end});
            ARENA_APPEND(sftp->arena, parents, count,
                         ((Parent){parent.ptr, sftp_ask(sftp, SFTP_STAT, parent)}));
        }
    }

    /* One that may not be looked at, as C:/Windows/Temp, may still take files. */
    size_t first_missing = 0;
    for (size_t i = 0; i < count; i++) {
        SftpAttributes found;
        uint32_t status = sftp_await_attributes(sftp, parents[i].request, &found).status;
        if (status == SFTP_OK && found.has_mode && !S_ISDIR(found.mode))
            comm_fail(sftp->error, COMM_REMOTE, "%s is not a folder", parents[i].path);
        if (status != SFTP_NO_SUCH_FILE)
            first_missing = i + 1;
    }
    for (size_t i = first_missing; i < count && sftp_is_ok(sftp); i++)
        make_folder(sftp, parents[i].path);
    return sftp_is_ok(sftp);
}

void sftp_write(Sftp *sftp, Str handle, uint64_t offset, Str bytes, const char *path)
{
    for (size_t at = 0; at < bytes.len && sftp_is_ok(sftp); at += SFTP_BLOCK_SIZE) {
        GString *out = sftp_begin(sftp, SFTP_WRITE, handle);
        wire_put_u64(out, offset + at);
        wire_put_string(out, str_slice(bytes, at, MIN(at + SFTP_BLOCK_SIZE, bytes.len)));
        sftp_expect(sftp, sftp_send(sftp), "write", path);
    }
}

static SftpReply create(Sftp *sftp, const char *path, Str *handle)
{
    uint32_t flags = SFTP_FOR_WRITING | SFTP_CREATE | SFTP_TRUNCATE;
    return sftp_await_handle(sftp, sftp_ask_open(sftp, path, flags, (SftpAttributes){0}), handle);
}

bool sftp_put(Sftp *sftp, const char *path, Str content)
{
    Str handle;
    SftpReply reply = create(sftp, path, &handle);
    if (reply.status == SFTP_NO_SUCH_FILE) {
        if (!sftp_make_parents(sftp, path))
            return false;
        reply = create(sftp, path, &handle);
    }
    if (reply.status != SFTP_OK)
        return sftp_refused(sftp, reply, "create", path);
    sftp_write(sftp, handle, 0, content, path);
    sftp_expect(sftp, sftp_ask(sftp, SFTP_CLOSE, handle), "write", path);
    return sftp_is_ok(sftp);
}

Str sftp_peek(Sftp *sftp, const char *path)
{
    Str handle;
    SftpRequest opening = sftp_ask_open(sftp, path, SFTP_FOR_READING, (SftpAttributes){0});
    if (sftp_await_handle(sftp, opening, &handle).status != SFTP_OK)
        return STR("");
    SftpReply reply = sftp_await(sftp, sftp_ask_read(sftp, handle, 0, SFTP_BLOCK_SIZE));
    Str start = str_copy(sftp->arena, reply.status == SFTP_OK ? wire_string(&reply.body) : STR(""));
    sftp_ignore(sftp, sftp_ask(sftp, SFTP_CLOSE, handle));
    return start;
}
