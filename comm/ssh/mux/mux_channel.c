#include "comm/ssh/mux/mux_channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* What a server may send ahead, and so what a command that floods us can occupy. */
    WINDOW_SIZE = 128 << 10,
    ROOMY_WINDOW_SIZE = 2 << 20,
    /* A bastion answers only when it has reached the host, and a closed channel lasts as long as
     * its program. Either may take minutes, so after this long the queue goes to another login. */
    STALL_MS = 4000,
};

/* RFC 4254, section 8: an opcode and a 32-bit value each. */
// clang-format off
#define MODE(opcode, value) opcode, 0, 0, 0, value
static const char raw_terminal[] = {
    MODE(33, 0) /* ISTRIP */, MODE(34, 0) /* INLCR */,  MODE(35, 0) /* IGNCR */,
    MODE(36, 0) /* ICRNL */,  MODE(38, 0) /* IXON */,   MODE(40, 0) /* IXOFF */,
    MODE(50, 0) /* ISIG */,   MODE(51, 0) /* ICANON */, MODE(53, 0) /* ECHO */,
    MODE(59, 0) /* IEXTEN */, MODE(70, 0) /* OPOST */,  0,
};
// clang-format on

MuxChannel *mux_channel_new(Mux *mux, int relay)
{
    MuxChannel *channel = g_new0(MuxChannel, 1);

    channel->mux = mux;
    channel->relay = relay;
    channel->queued_since = instant_now();
    channel->pacing = PACING_UNKNOWN;
    channel->outbox = g_string_new(NULL);
    channel->sending = g_string_new(NULL);
    channel->inbox[STREAM_STDOUT] = g_string_new(NULL);
    channel->inbox[STREAM_STDERR] = g_string_new(NULL);
    return channel;
}

/* A handle that is still there goes with its session. */
void mux_channel_free(MuxChannel *channel)
{
    if (channel->relay >= 0)
        close(channel->relay);
    g_string_free(channel->outbox, true);
    g_string_free(channel->sending, true);
    g_string_free(channel->inbox[STREAM_STDOUT], true);
    g_string_free(channel->inbox[STREAM_STDERR], true);
    g_slist_free(channel->libraries);
    g_free(channel->command);
    g_free(channel->subsystem);
    g_free(channel->host);
    g_free(channel->reason);
    g_free(channel);
}

void mux_channel_release(MuxChannel *channel)
{
    Mux *mux = channel->mux;

    pthread_mutex_lock(&mux->lock);
    channel->is_released = true;
    pthread_mutex_unlock(&mux->lock);
    waker_ring(&mux->waker);
}

static bool is_program(const MuxChannel *channel)
{
    return channel->command || channel->subsystem;
}

static bool is_released(MuxChannel *channel)
{
    pthread_mutex_lock(&channel->mux->lock);
    bool released = channel->is_released;
    pthread_mutex_unlock(&channel->mux->lock);
    return released;
}

static bool set_state(MuxChannel *channel, MuxChannelState state, const char *reason)
{
    pthread_mutex_lock(&channel->mux->lock);
    channel->state = state;
    channel->reason = g_strdup(reason);
    pthread_cond_broadcast(&channel->mux->changed);
    pthread_mutex_unlock(&channel->mux->lock);
    return true;
}

static size_t count_programs(const Mux *mux)
{
    size_t count = 0;

    for (guint i = 0; i < mux->channels->len; i++) {
        const MuxChannel *channel = mux->channels->pdata[i];
        count += is_program(channel) && channel->handle;
    }
    return count;
}

/* The channels that queue behind it would get the same answer, a round trip each. */
static bool refuse_for_lack_of_room(MuxChannel *refused)
{
    const GPtrArray *channels = refused->mux->channels;
    size_t open_count = count_programs(refused->mux);

    for (guint i = 0; i < channels->len; i++) {
        MuxChannel *channel = channels->pdata[i];
        if (channel == refused || (is_program(channel) && channel->state == CHANNEL_QUEUED)) {
            channel->open_count = open_count;
            set_state(channel, CHANNEL_NO_ROOM, NULL);
        }
    }
    return true;
}

/* On a server that takes one program at a time, the one that it has now; or NULL. */
static MuxChannel *find_other_program(const MuxChannel *channel)
{
    const Mux *mux = channel->mux;

    for (guint i = 0; mux->takes_one_program && is_program(channel) && i < mux->channels->len;
         i++) {
        MuxChannel *other = mux->channels->pdata[i];
        if (is_program(other) && other->handle)
            return other;
    }
    return NULL;
}

static bool leave_queue(MuxChannel *channel)
{
    Mux *mux = channel->mux;
    MuxChannel *other = find_other_program(channel);

    if (is_released(channel))
        return set_state(channel, CHANNEL_ENDED, NULL);
    if (other && is_released(other) && instant_now() - channel->queued_since < STALL_MS)
        return false;
    if (other)
        return refuse_for_lack_of_room(channel);
    if (!mux->opening) {
        mux->opening = channel;
        mux->opening_since = instant_now();
        pacing_ask(&channel->pacing);
        return set_state(channel, CHANNEL_OPENING, NULL);
    }
    if (mux->opening->host && instant_now() - mux->opening_since >= STALL_MS)
        return set_state(channel, CHANNEL_NO_ROOM, NULL);
    return false;
}

static bool open_channel(MuxChannel *channel)
{
    Mux *mux = channel->mux;
    LIBSSH2_SESSION *session = mux->transport->session;

    if (channel->host)
        channel->handle = libssh2_channel_direct_tcpip(session, channel->host, channel->port);
    else
        channel->handle = libssh2_channel_open_ex(session, "session", sizeof "session" - 1,
                                                  mux->is_roomy ? ROOMY_WINDOW_SIZE : WINDOW_SIZE,
                                                  LIBSSH2_CHANNEL_PACKET_DEFAULT, NULL, 0);
    int status = channel->handle ? 0 : libssh2_session_last_errno(session);
    if (status == LIBSSH2_ERROR_EAGAIN)
        return false;

    mux->opening = NULL;
    pacing_hear_answer(&channel->pacing);
    if (status == 0)
        return set_state(channel, channel->host ? CHANNEL_RUNNING : CHANNEL_OPENED, NULL);
    if (status != LIBSSH2_ERROR_CHANNEL_FAILURE)
        return transport_check(mux->transport, status);
    if (!channel->host)
        return refuse_for_lack_of_room(channel);
    /* libssh2 passes the server's reason code on only as words. */
    return set_state(channel, CHANNEL_DENIED,
                     strstr(transport_error(mux->transport), "prohibited")
                         ? "it does not allow forwarding to there"
                         : "it cannot connect to there");
}

static bool begin_starting(MuxChannel *channel)
{
    if (is_released(channel))
        return set_state(channel, CHANNEL_ENDED, NULL);
    if (channel->mux->starting)
        return false;
    channel->mux->starting = channel;
    pacing_ask(&channel->pacing);
    return set_state(channel, CHANNEL_STARTING, NULL);
}

enum {
    REQUEST_AGENT,
    REQUEST_PTY,
    REQUEST_PROGRAM,
    REQUEST_COUNT
};

static int make_request(MuxChannel *channel)
{
    enum {
        COLUMNS = 80,
        ROWS = 24
    };

    if (channel->requests_done == REQUEST_AGENT) {
        bool is_wanted = channel->mux->agent_socket && channel->command;
        int status = is_wanted ? libssh2_channel_request_auth_agent(channel->handle) : 0;
        return status == LIBSSH2_ERROR_CHANNEL_REQUEST_DENIED ? 0 : status; /* as ssh goes on */
    }
    if (channel->requests_done == REQUEST_PTY)
        return channel->pty
                   ? libssh2_channel_request_pty_ex(channel->handle, "dumb", sizeof "dumb" - 1,
                                                    raw_terminal, sizeof raw_terminal, COLUMNS,
                                                    ROWS, 0, 0)
                   : 0;
    return channel->command ? libssh2_channel_exec(channel->handle, channel->command)
                            : libssh2_channel_subsystem(channel->handle, channel->subsystem);
}

static bool start_program(MuxChannel *channel)
{
    int status = make_request(channel);

    if (status == LIBSSH2_ERROR_CHANNEL_REQUEST_DENIED) {
        const char *what = channel->command ? "run a command" : "start its file transfer service";
        channel->mux->starting = NULL;
        return set_state(channel, CHANNEL_DENIED,
                         channel->requests_done == REQUEST_PTY ? "allocate a pty" : what);
    }
    if (!transport_check(channel->mux->transport, status))
        return false;
    if (++channel->requests_done < REQUEST_COUNT)
        return true;
    channel->mux->starting = NULL;
    pacing_hear_answer(&channel->pacing);
    return set_state(channel, CHANNEL_RUNNING, NULL);
}

/* Writes `sending` for as long as the pace, the window and the socket allow. */
static bool send_bytes(MuxChannel *channel)
{
    GString *sending = channel->sending;
    bool moved = false;

    while (
        channel->sent < sending->len &&
        pacing_allows(&channel->pacing, (int64_t)libssh2_channel_window_write(channel->handle)) &&
        channel->mux->transport->backlog->len == 0) {
        ssize_t count = libssh2_channel_write(channel->handle, sending->str + channel->sent,
                                              sending->len - channel->sent);
        if (!transport_check(channel->mux->transport, count) || count == 0)
            break;
        channel->sent += (size_t)count;
        moved = true;
    }
    if (channel->sent == sending->len) {
        g_string_truncate(sending, 0);
        channel->sent = 0;
    }
    return moved;
}

static bool send_input(MuxChannel *channel)
{
    Mux *mux = channel->mux;

    pthread_mutex_lock(&mux->lock);
    if (channel->sending->len == 0 && channel->outbox->len) {
        GString *empty = channel->sending;
        channel->sending = channel->outbox;
        channel->outbox = empty;
        pthread_cond_broadcast(&mux->changed);
    }
    bool is_at_end = channel->input_has_ended && channel->sending->len == 0;
    pthread_mutex_unlock(&mux->lock);

    if (is_at_end && !channel->sent_eof)
        channel->sent_eof =
            transport_check(mux->transport, libssh2_channel_send_eof(channel->handle));
    return send_bytes(channel);
}

bool mux_channel_is_held_up(MuxChannel *channel)
{
    /* What is left when the connection ends is within the window, and may have no reader. */
    if (is_program(channel) && channel->mux->transport->ending)
        return false;
    pthread_mutex_lock(&channel->mux->lock);
    size_t length = channel->inbox[STREAM_STDOUT]->len + channel->inbox[STREAM_STDERR]->len;
    pthread_mutex_unlock(&channel->mux->lock);
    return channel->state == CHANNEL_RUNNING && length >= INBOX_SIZE;
}

/* A read by libssh2 widens the window when less than three quarters would be left. If a key
 * exchange interrupts that, it sends one amount and counts another, and then drops data as beyond
 * the window. So the window is widened here first, by an amount that is the same when the call is
 * repeated. */
static bool widen_window(MuxChannel *channel)
{
    unsigned long size;

    while (libssh2_channel_window_read_ex(channel->handle, NULL, &size) <
           size / 4 * 3 + PIECE_SIZE) {
        int status = libssh2_channel_receive_window_adjust2(channel->handle, size / 4, true, NULL);
        if (!transport_check(channel->mux->transport, status))
            return false;
    }
    return true;
}

static bool receive(MuxChannel *channel, Stream stream)
{
    char buffer[PIECE_SIZE];
    int id = stream == STREAM_STDERR ? SSH_EXTENDED_DATA_STDERR : 0;

    if (!widen_window(channel))
        return false;
    ssize_t count = libssh2_channel_read_ex(channel->handle, id, buffer, sizeof buffer);
    if (!transport_check(channel->mux->transport, count) || count == 0)
        return false;
    pthread_mutex_lock(&channel->mux->lock);
    g_string_append_len(channel->inbox[stream], buffer, count);
    if (is_program(channel))
        pthread_cond_broadcast(&channel->mux->changed);
    pthread_mutex_unlock(&channel->mux->lock);
    return true;
}

/* The exit status may follow the end of the output, but comes before the close. */
static bool notice_exit(MuxChannel *channel)
{
    char *signal = NULL;

    if (libssh2_channel_eof(channel->handle) != 1 ||
        !transport_check(channel->mux->transport, libssh2_channel_wait_closed(channel->handle)))
        return false;
    libssh2_channel_get_exit_signal(channel->handle, &signal, NULL, NULL, NULL, NULL, NULL);
    channel->exit_status = libssh2_channel_get_exit_status(channel->handle);
    set_state(channel, CHANNEL_ENDED, signal);
    libssh2_free(channel->mux->transport->session, signal);
    return true;
}

static bool carry_program(MuxChannel *channel)
{
    if (is_released(channel))
        return set_state(channel, CHANNEL_ENDED, NULL);

    bool moved = send_input(channel);
    if (!mux_channel_is_held_up(channel)) {
        moved |= receive(channel, STREAM_STDOUT);
        moved |= receive(channel, STREAM_STDERR);
    }
    return moved || notice_exit(channel);
}

/* No worker touches a relay's buffers. */
static bool carry_relay(MuxChannel *channel)
{
    GString *inbox = channel->inbox[STREAM_STDOUT];
    bool moved = false, is_over = channel->relay < 0;

    if (!is_over && channel->sending->len == 0 && (channel->relay_events & ~POLLOUT)) {
        ssize_t count = recv(channel->relay, g_string_set_size(channel->sending, PIECE_SIZE)->str,
                             PIECE_SIZE, 0);
        is_over = count == 0 || (count < 0 && errno != EAGAIN);
        g_string_truncate(channel->sending, (size_t)MAX(count, 0));
        channel->sent = MIN(channel->relay_skip, channel->sending->len);
        channel->relay_skip -= channel->sent;
    }
    moved |= send_bytes(channel);
    if (!mux_channel_is_held_up(channel))
        moved |= receive(channel, STREAM_STDOUT);
    if (!is_over && inbox->len) {
        ssize_t count = send(channel->relay, inbox->str, inbox->len, MSG_NOSIGNAL);
        is_over = count < 0 && errno != EAGAIN;
        g_string_erase(inbox, 0, MAX(count, 0));
        moved |= count > 0;
    }
    if (is_over || (inbox->len == 0 && libssh2_channel_eof(channel->handle) == 1))
        return set_state(channel, CHANNEL_ENDED, NULL);
    return moved;
}

/* libssh2_channel_close returns at any packet, which need not be the server's close. */
static bool server_has_closed(MuxChannel *channel)
{
    return transport_check(channel->mux->transport, libssh2_channel_wait_eof(channel->handle)) &&
           transport_check(channel->mux->transport, libssh2_channel_wait_closed(channel->handle));
}

static bool close_channel(MuxChannel *channel)
{
    Mux *mux = channel->mux;

    if (channel->relay >= 0)
        close(channel->relay);
    channel->relay = -1;
    if (!channel->handle)
        return false;

    channel->is_closing = true;
    if (!transport_check(mux->transport, libssh2_channel_close(channel->handle)))
        return false;
    if (mux->takes_one_program && is_program(channel) && !server_has_closed(channel))
        return false;
    if (mux->closed_handle)
        libssh2_channel_free(mux->closed_handle); /* it is closed, so this does not wait */
    mux->closed_handle = channel->handle;
    channel->handle = NULL;
    return true;
}

bool mux_channel_pump(MuxChannel *channel)
{
    switch (channel->state) {
    case CHANNEL_QUEUED:
        return leave_queue(channel);
    case CHANNEL_OPENING:
        return open_channel(channel);
    case CHANNEL_OPENED:
        return begin_starting(channel);
    case CHANNEL_STARTING:
        return start_program(channel);
    case CHANNEL_RUNNING:
        return is_program(channel) ? carry_program(channel) : carry_relay(channel);
    case CHANNEL_ENDED:
    case CHANNEL_NO_ROOM:
    case CHANNEL_DENIED:
        break;
    }
    return close_channel(channel);
}

bool mux_channel_is_finished(MuxChannel *channel)
{
    return channel->state >= CHANNEL_ENDED && !channel->handle && is_released(channel);
}

struct pollfd mux_channel_watch(const MuxChannel *channel)
{
    if (channel->relay < 0 || channel->state != CHANNEL_RUNNING)
        return (struct pollfd){-1};

    short events = (short)((channel->sending->len ? 0 : POLLIN) |
                           (channel->inbox[STREAM_STDOUT]->len ? POLLOUT : 0));
    return (struct pollfd){events ? channel->relay : -1, events};
}

Instant mux_channel_deadline(const MuxChannel *channel)
{
    return channel->state == CHANNEL_RUNNING ? channel->pacing.held_until : NEVER;
}
