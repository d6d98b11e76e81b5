#include "comm/sftp/client.h"

enum {
    MAX_PACKET_SIZE = 256 << 10, /* OpenSSH's own limit */
    MAX_UNANSWERED = 256,        /* 8 MiB of writes, which is more than any server's window */
    GREETING_MS = 30000,
    CLEANUP_MS = 5000,
    /* A link that has been quiet for longer may be dead, and opening a channel finds that out
     * while the job can still log in again. */
    MAX_IDLE_MS = 5000,
};

enum {
    PACKET_STATUS = 101,
    HAS_SIZE = 0x1,
    HAS_OWNER = 0x2,
    HAS_MODE = 0x4,
    HAS_TIMES = 0x8,
};

#define HAS_EXTENSIONS 0x80000000U

static const char *const parked_kinds[] = {
    [SHELL_UNKNOWN] = "sftp",
    [SHELL_CMD] = "sftp beside cmd.exe",
    [SHELL_POWERSHELL] = "sftp beside PowerShell",
};

typedef struct {
    bool is_detached;          /* nobody will await it */
    const char *action, *path; /* of an expected one */
    GString *packet;           /* once it has come */
} Pending;

struct SftpQueue {
    GHashTable *pending; /* by id */
    SftpRequest last_id;
    size_t detached_count;
    GString *outgoing;
    Pending *handed_out;
    Instant give_up; /* 0 until the job has failed */
    bool is_broken;
};

static void pending_free(void *data)
{
    Pending *pending = data;
    if (pending && pending->packet)
        g_string_free(pending->packet, TRUE);
    g_free(pending);
}

bool sftp_garbled(Sftp *sftp)
{
    sftp->queue->is_broken = true;
    return comm_fail(sftp->error, COMM_REMOTE, "the SFTP server's answer makes no sense");
}

bool sftp_refused(Sftp *sftp, SftpReply reply, const char *action, const char *path)
{
    Str reason = wire_string(&reply.body);
    /* Version 3 has no code for most errors, and OpenSSH then says only this. */
    if (reason.len == 0 || str_is(reason, "Failure"))
        reason = STR("the server refuses (a full disk, a file in use or a folder in the way?)");
    return comm_fail(sftp->error, COMM_REMOTE, "cannot %s %s: %.*s", action, path, STR_ARG(reason));
}

static SftpReply read_reply(const GString *packet)
{
    SftpReply reply = {SFTP_OK, {wire_written(packet)}};
    uint8_t type = wire_u8(&reply.body);
    wire_u32(&reply.body);
    if (type == PACKET_STATUS)
        reply.status = wire_u32(&reply.body);
    if (reply.body.failed)
        reply.status = SFTP_FAILURE;
    return reply;
}

static void finish_detached(Sftp *sftp, SftpRequest id, const Pending *pending)
{
    SftpReply reply = read_reply(pending->packet);
    if (pending->action && reply.status != SFTP_OK)
        sftp_refused(sftp, reply, pending->action, pending->path);
    sftp->queue->detached_count--;
    g_hash_table_remove(sftp->queue->pending, GUINT_TO_POINTER(id));
}

static bool accept_packet(Sftp *sftp, Str packet)
{
    Wire header = {packet};
    wire_u8(&header);
    SftpRequest id = wire_u32(&header);
    Pending *pending = g_hash_table_lookup(sftp->queue->pending, GUINT_TO_POINTER(id));
    if (header.failed || !pending || pending->packet)
        return sftp_garbled(sftp);
    pending->packet = g_string_new_len(packet.ptr, (gssize)packet.len);
    if (pending->is_detached)
        finish_detached(sftp, id, pending);
    return true;
}

static bool accept_packets(Sftp *sftp)
{
    Str received = channel_peek(sftp->channel, STREAM_STDOUT);
    Str rest = received;
    for (;;) {
        Wire wire = {rest};
        uint32_t length = wire_u32(&wire);
        if (length > MAX_PACKET_SIZE)
            return sftp_garbled(sftp);
        Str packet = wire_bytes(&wire, length);
        if (wire.failed)
            break;
        if (!accept_packet(sftp, packet))
            return false;
        rest = wire.rest;
    }
    channel_consume(sftp->channel, STREAM_STDOUT, received.len - rest.len);
    channel_consume(sftp->channel, STREAM_STDERR, channel_peek(sftp->channel, STREAM_STDERR).len);
    return true;
}

/* Waits for the server once. False if there is no use in waiting again. */
static bool receive(Sftp *sftp)
{
    SftpQueue *queue = sftp->queue;
    if (queue->is_broken)
        return false;
    if (channel_has_ended(sftp->channel)) {
        comm_fail(sftp->error, COMM_LOST, "the SFTP server has gone: outcome unknown");
        queue->is_broken = true;
    } else if (sftp_is_ok(sftp)) {
        channel_wait(sftp->channel, NEVER, sftp->error);
    } else {
        queue->give_up = queue->give_up ? queue->give_up : instant_now() + CLEANUP_MS;
        queue->is_broken = !channel_linger(sftp->channel, queue->give_up);
    }
    return !queue->is_broken && accept_packets(sftp);
}

GString *sftp_begin(Sftp *sftp, SftpVerb verb, Str subject)
{
    GString *out = g_string_truncate(sftp->queue->outgoing, 0);
    wire_put_u32(out, 0); /* the length, once it is known */
    wire_put_u8(out, (uint8_t)verb);
    wire_put_u32(out, ++sftp->queue->last_id);
    wire_put_string(out, subject);
    return out;
}

SftpRequest sftp_send(Sftp *sftp)
{
    SftpQueue *queue = sftp->queue;
    uint32_t length = GUINT32_TO_BE((uint32_t)queue->outgoing->len - 4);
    memcpy(queue->outgoing->str, &length, sizeof length);
    if (!queue->is_broken)
        channel_write(sftp->channel, wire_written(queue->outgoing));
    g_hash_table_insert(queue->pending, GUINT_TO_POINTER(queue->last_id), g_new0(Pending, 1));
    return queue->last_id;
}

SftpRequest sftp_ask(Sftp *sftp, SftpVerb verb, Str subject)
{
    sftp_begin(sftp, verb, subject);
    return sftp_send(sftp);
}

SftpRequest sftp_ask_open(Sftp *sftp, const char *path, uint32_t flags, SftpAttributes attributes)
{
    GString *out = sftp_begin(sftp, SFTP_OPEN, str_of(path));
    wire_put_u32(out, flags);
    sftp_put_attributes(out, attributes);
    return sftp_send(sftp);
}

SftpRequest sftp_ask_read(Sftp *sftp, Str handle, uint64_t offset, uint32_t length)
{
    GString *out = sftp_begin(sftp, SFTP_READ, handle);
    wire_put_u64(out, offset);
    wire_put_u32(out, length);
    return sftp_send(sftp);
}

SftpRequest sftp_ask_to_set(Sftp *sftp, SftpVerb verb, Str subject, SftpAttributes attributes)
{
    sftp_put_attributes(sftp_begin(sftp, verb, subject), attributes);
    return sftp_send(sftp);
}

SftpReply sftp_await(Sftp *sftp, SftpRequest request)
{
    SftpQueue *queue = sftp->queue;
    Pending *pending = g_hash_table_lookup(queue->pending, GUINT_TO_POINTER(request));
    while (!pending->packet && receive(sftp)) {
    }
    if (!pending->packet)
        return (SftpReply){SFTP_FAILURE, {.failed = true}};

    g_hash_table_steal(queue->pending, GUINT_TO_POINTER(request));
    pending_free(queue->handed_out);
    queue->handed_out = pending;
    return read_reply(pending->packet);
}

void sftp_expect(Sftp *sftp, SftpRequest request, const char *action, const char *path)
{
    SftpQueue *queue = sftp->queue;
    Pending *pending = g_hash_table_lookup(queue->pending, GUINT_TO_POINTER(request));
    *pending = (Pending){true, action, path, pending->packet};
    queue->detached_count++;
    if (pending->packet)
        finish_detached(sftp, request, pending);
    while (sftp_is_ok(sftp) &&
           (queue->detached_count > MAX_UNANSWERED || channel_is_full(sftp->channel)))
        receive(sftp);
}

void sftp_ignore(Sftp *sftp, SftpRequest request)
{
    sftp_expect(sftp, request, NULL, NULL);
}

bool sftp_settle(Sftp *sftp)
{
    while (sftp->queue->detached_count && receive(sftp)) {
    }
    return sftp_is_ok(sftp);
}

static SftpReply unless_garbled(Sftp *sftp, SftpReply reply)
{
    if (reply.body.failed) {
        sftp_garbled(sftp);
        reply.status = SFTP_FAILURE;
    }
    return reply;
}

SftpReply sftp_await_handle(Sftp *sftp, SftpRequest request, Str *handle)
{
    SftpReply reply = sftp_await(sftp, request);
    if (reply.status != SFTP_OK)
        return reply;
    *handle = str_copy(sftp->arena, wire_string(&reply.body));
    return unless_garbled(sftp, reply);
}

SftpReply sftp_await_attributes(Sftp *sftp, SftpRequest request, SftpAttributes *attributes)
{
    SftpReply reply = sftp_await(sftp, request);
    *attributes = (SftpAttributes){0};
    if (reply.status != SFTP_OK)
        return reply;
    *attributes = sftp_take_attributes(&reply.body);
    return unless_garbled(sftp, reply);
}

SftpAttributes sftp_take_attributes(Wire *wire)
{
    uint32_t flags = wire_u32(wire);
    SftpAttributes attributes = {
        .has_owner = flags & HAS_OWNER, .has_mode = flags & HAS_MODE, .has_size = flags & HAS_SIZE};
    if (flags & HAS_SIZE)
        attributes.size = wire_u64(wire);
    if (flags & HAS_OWNER) {
        attributes.uid = wire_u32(wire);
        attributes.gid = wire_u32(wire);
    }
    if (flags & HAS_MODE)
        attributes.mode = wire_u32(wire);
    if (flags & HAS_TIMES)
        wire_u64(wire);
    for (uint32_t left = flags & HAS_EXTENSIONS ? wire_u32(wire) : 0; left && !wire->failed;
         left--) {
        wire_string(wire);
        wire_string(wire);
    }
    return attributes;
}

void sftp_put_attributes(GString *out, SftpAttributes attributes)
{
    wire_put_u32(out, (attributes.has_owner ? HAS_OWNER : 0) |
                          (attributes.has_mode ? HAS_MODE : 0) |
                          (attributes.has_size ? HAS_SIZE : 0));
    if (attributes.has_size)
        wire_put_u64(out, attributes.size);
    if (attributes.has_owner) {
        wire_put_u32(out, attributes.uid);
        wire_put_u32(out, attributes.gid);
    }
    if (attributes.has_mode)
        wire_put_u32(out, attributes.mode);
}

/* Takes the server's VERSION packet, if it is all there. A login script may print before it. */
static bool take_greeting(Channel *channel)
{
    Str received = channel_peek(channel, STREAM_STDOUT);
    size_t version = str_find(received, STR("\2\0\0\0\3"));
    if (version == STR_NOT_FOUND || version < 4)
        return false;
    Wire wire = {str_from(received, version - 4)};
    wire_string(&wire);
    if (!wire.failed)
        channel_consume(channel, STREAM_STDOUT, received.len - wire.rest.len);
    return !wire.failed;
}

static bool greet(Channel *channel, CommError *error)
{
    channel_write(channel, STR("\0\0\0\5\1\0\0\0\3")); /* INIT, version 3 */
    Instant deadline = instant_now() + GREETING_MS;
    while (!take_greeting(channel)) {
        Str complaint = channel_peek(channel, STREAM_STDERR);
        if (channel_has_ended(channel) || instant_now() >= deadline ||
            channel_peek(channel, STREAM_STDOUT).len + complaint.len > MAX_PACKET_SIZE)
            return comm_fail(error, COMM_REMOTE, "the host's SFTP server does not start%s%.*s",
                             complaint.len ? ": " : "",
                             STR_ARG(str_trim(str_slice(complaint, 0, MIN(complaint.len, 500)))));
        if (!channel_wait(channel, deadline, error))
            return false;
    }
    return true;
}

static Channel *resume(Chain *chain, WindowsShell *shell)
{
    for (WindowsShell kind = SHELL_UNKNOWN; kind <= SHELL_POWERSHELL; kind++) {
        int64_t idle_ms = 0;
        Channel *channel = channel_resume(chain, parked_kinds[kind], &idle_ms);
        if (!channel)
            continue;
        *shell = kind;
        if (idle_ms <= MAX_IDLE_MS)
            return channel;
        channel_close(channel);
    }
    return NULL;
}

Sftp *sftp_open(Chain *chain)
{
    CommError *error = &chain_result(chain)->error;
    WindowsShell shell = SHELL_UNKNOWN;
    Channel *channel = resume(chain, &shell);
    if (!channel) {
        channel = channel_open(chain, &(ChannelRequest){.subsystem = "sftp"}, error);
        if (!channel || !greet(channel, error)) {
            channel_close(channel);
            return NULL;
        }
    }

    Arena *arena = arena_new();
    Sftp *sftp = ARENA_NEW(arena, Sftp);
    bool is_windows = chain_job(chain, 0)->target->platform == PLATFORM_WINDOWS;
    *sftp = (Sftp){
        .chain = chain,
        .channel = channel,
        .arena = arena,
        .error = error,
        .is_windows = is_windows,
        .shell = shell,
        .queue = ARENA_NEW(arena, SftpQueue),
    };
    sftp->queue->pending = g_hash_table_new_full(NULL, NULL, NULL, pending_free);
    sftp->queue->outgoing = wire_buffer(arena);
    return sftp;
}

void sftp_close(Sftp *sftp)
{
    SftpQueue *queue = sftp->queue;
    if (sftp_settle(sftp) && !queue->is_broken && g_hash_table_size(queue->pending) == 0)
        channel_park(sftp->channel, parked_kinds[sftp->shell]);
    else
        channel_close(sftp->channel);
    g_hash_table_destroy(queue->pending);
    pending_free(queue->handed_out);
    arena_free(sftp->arena);
}
