/* One SSH channel, from opening to closing, on its link's thread. */
#include "comm/ssh/mux.h"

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

Lane *lane_new(Link *link, int relay)
{
    Lane *lane = g_new0(Lane, 1);

    lane->link = link;
    lane->relay = relay;
    lane->queued_since = instant_now();
    lane->pace = PACE_UNKNOWN;
    lane->outbox = g_string_new(NULL);
    lane->sending = g_string_new(NULL);
    lane->inbox[STREAM_STDOUT] = g_string_new(NULL);
    lane->inbox[STREAM_STDERR] = g_string_new(NULL);
    return lane;
}

/* A handle that is still there goes with its session. */
void lane_free(Lane *lane)
{
    if (lane->relay >= 0)
        close(lane->relay);
    g_string_free(lane->outbox, true);
    g_string_free(lane->sending, true);
    g_string_free(lane->inbox[STREAM_STDOUT], true);
    g_string_free(lane->inbox[STREAM_STDERR], true);
    g_free(lane->command);
    g_free(lane->subsystem);
    g_free(lane->host);
    g_free(lane->reason);
    g_free(lane);
}

void lane_release(Lane *lane)
{
    Link *link = lane->link;

    pthread_mutex_lock(&link->lock);
    lane->is_released = true;
    pthread_mutex_unlock(&link->lock);
    bell_ring(&link->bell);
}

static bool is_program(const Lane *lane)
{
    return lane->command || lane->subsystem;
}

static bool is_released(Lane *lane)
{
    pthread_mutex_lock(&lane->link->lock);
    bool released = lane->is_released;
    pthread_mutex_unlock(&lane->link->lock);
    return released;
}

static bool become(Lane *lane, LaneState state, const char *reason)
{
    pthread_mutex_lock(&lane->link->lock);
    lane->state = state;
    lane->reason = g_strdup(reason);
    pthread_cond_broadcast(&lane->link->changed);
    pthread_mutex_unlock(&lane->link->lock);
    return true;
}

static size_t count_programs(const Link *link)
{
    size_t count = 0;

    for (guint i = 0; i < link->lanes->len; i++) {
        const Lane *lane = link->lanes->pdata[i];
        count += is_program(lane) && lane->handle;
    }
    return count;
}

/* The lanes that queue behind it would get the same answer, a round trip each. */
static bool crowd_out(Lane *refused)
{
    const GPtrArray *lanes = refused->link->lanes;
    size_t neighbours = count_programs(refused->link);

    for (guint i = 0; i < lanes->len; i++) {
        Lane *lane = lanes->pdata[i];
        if (lane == refused || (is_program(lane) && lane->state == LANE_QUEUED)) {
            lane->neighbours = neighbours;
            become(lane, LANE_CROWDED, NULL);
        }
    }
    return true;
}

/* The program that `lane` has to wait for or keep away from, or NULL. */
static Lane *find_rival(const Lane *lane)
{
    const Link *link = lane->link;

    for (guint i = 0; link->takes_one_program && is_program(lane) && i < link->lanes->len; i++) {
        Lane *other = link->lanes->pdata[i];
        if (is_program(other) && other->handle)
            return other;
    }
    return NULL;
}

static bool leave_queue(Lane *lane)
{
    Link *link = lane->link;
    Lane *rival = find_rival(lane);

    if (is_released(lane))
        return become(lane, LANE_ENDED, NULL);
    if (rival && is_released(rival) && instant_now() - lane->queued_since < STALL_MS)
        return false;
    if (rival)
        return crowd_out(lane);
    if (!link->opening) {
        link->opening = lane;
        link->opening_since = instant_now();
        pace_ask(&lane->pace);
        return become(lane, LANE_OPENING, NULL);
    }
    if (link->opening->host && instant_now() - link->opening_since >= STALL_MS)
        return become(lane, LANE_CROWDED, NULL);
    return false;
}

static bool open_channel(Lane *lane)
{
    Link *link = lane->link;
    LIBSSH2_SESSION *session = link->transport->session;

    if (lane->host)
        lane->handle = libssh2_channel_direct_tcpip(session, lane->host, lane->port);
    else
        lane->handle = libssh2_channel_open_ex(session, "session", sizeof "session" - 1,
                                               link->is_roomy ? ROOMY_WINDOW_SIZE : WINDOW_SIZE,
                                               LIBSSH2_CHANNEL_PACKET_DEFAULT, NULL, 0);
    int status = lane->handle ? 0 : libssh2_session_last_errno(session);
    if (status == LIBSSH2_ERROR_EAGAIN)
        return false;

    link->opening = NULL;
    pace_hear_answer(&lane->pace);
    if (status == 0)
        return become(lane, lane->host ? LANE_RUNNING : LANE_OPENED, NULL);
    if (status != LIBSSH2_ERROR_CHANNEL_FAILURE)
        return link_check(link, status);
    if (!lane->host)
        return crowd_out(lane);
    /* libssh2 passes the server's reason code on only as words. */
    return become(lane, LANE_DENIED,
                  strstr(transport_error(link->transport), "prohibited")
                      ? "it does not allow forwarding to there"
                      : "it cannot connect to there");
}

static bool begin_starting(Lane *lane)
{
    if (is_released(lane))
        return become(lane, LANE_ENDED, NULL);
    if (lane->link->starting)
        return false;
    lane->link->starting = lane;
    pace_ask(&lane->pace);
    return become(lane, LANE_STARTING, NULL);
}

enum {
    REQUEST_AGENT,
    REQUEST_PTY,
    REQUEST_PROGRAM,
    REQUEST_COUNT
};

static int make_request(Lane *lane)
{
    enum {
        COLUMNS = 80,
        ROWS = 24
    };

    if (lane->requests_done == REQUEST_AGENT) {
        bool is_wanted = lane->link->forwards_agent && lane->command;
        int status = is_wanted ? libssh2_channel_request_auth_agent(lane->handle) : 0;
        return status == LIBSSH2_ERROR_CHANNEL_REQUEST_DENIED ? 0 : status; /* as ssh goes on */
    }
    if (lane->requests_done == REQUEST_PTY)
        return lane->pty ? libssh2_channel_request_pty_ex(lane->handle, "dumb", sizeof "dumb" - 1,
                                                          raw_terminal, sizeof raw_terminal,
                                                          COLUMNS, ROWS, 0, 0)
                         : 0;
    return lane->command ? libssh2_channel_exec(lane->handle, lane->command)
                         : libssh2_channel_subsystem(lane->handle, lane->subsystem);
}

static bool start_program(Lane *lane)
{
    int status = make_request(lane);

    if (status == LIBSSH2_ERROR_CHANNEL_REQUEST_DENIED) {
        const char *what = lane->command ? "run a command" : "start its file transfer service";
        lane->link->starting = NULL;
        return become(lane, LANE_DENIED,
                      lane->requests_done == REQUEST_PTY ? "allocate a pty" : what);
    }
    if (!link_check(lane->link, status))
        return false;
    if (++lane->requests_done < REQUEST_COUNT)
        return true;
    lane->link->starting = NULL;
    pace_hear_answer(&lane->pace);
    return become(lane, LANE_RUNNING, NULL);
}

/* Writes `sending` for as long as the pace, the window and the socket allow. */
static bool send_bytes(Lane *lane)
{
    GString *sending = lane->sending;
    bool moved = false;

    while (lane->sent < sending->len &&
           pace_allows(&lane->pace, (int64_t)libssh2_channel_window_write(lane->handle)) &&
           lane->link->transport->backlog->len == 0) {
        ssize_t count = libssh2_channel_write(lane->handle, sending->str + lane->sent,
                                              sending->len - lane->sent);
        if (!link_check(lane->link, count) || count == 0)
            break;
        lane->sent += (size_t)count;
        moved = true;
    }
    if (lane->sent == sending->len) {
        g_string_truncate(sending, 0);
        lane->sent = 0;
    }
    return moved;
}

static bool send_input(Lane *lane)
{
    Link *link = lane->link;

    pthread_mutex_lock(&link->lock);
    if (lane->sending->len == 0 && lane->outbox->len) {
        GString *empty = lane->sending;
        lane->sending = lane->outbox;
        lane->outbox = empty;
        pthread_cond_broadcast(&link->changed);
    }
    bool is_at_end = lane->input_has_ended && lane->sending->len == 0;
    pthread_mutex_unlock(&link->lock);

    if (is_at_end && !lane->sent_eof)
        lane->sent_eof = link_check(link, libssh2_channel_send_eof(lane->handle));
    return send_bytes(lane);
}

bool lane_is_held_up(Lane *lane)
{
    /* What is left when the connection ends is within the window, and may have no reader. */
    if (is_program(lane) && lane->link->transport->ending)
        return false;
    pthread_mutex_lock(&lane->link->lock);
    size_t length = lane->inbox[STREAM_STDOUT]->len + lane->inbox[STREAM_STDERR]->len;
    pthread_mutex_unlock(&lane->link->lock);
    return lane->state == LANE_RUNNING && length >= INBOX_SIZE;
}

static bool receive(Lane *lane, Stream stream)
{
    char buffer[PIECE_SIZE];
    int id = stream == STREAM_STDERR ? SSH_EXTENDED_DATA_STDERR : 0;
    ssize_t count = libssh2_channel_read_ex(lane->handle, id, buffer, sizeof buffer);

    if (!link_check(lane->link, count) || count == 0)
        return false;
    pthread_mutex_lock(&lane->link->lock);
    g_string_append_len(lane->inbox[stream], buffer, count);
    if (is_program(lane))
        pthread_cond_broadcast(&lane->link->changed);
    pthread_mutex_unlock(&lane->link->lock);
    return true;
}

/* The exit status may follow the end of the output, but comes before the close. */
static bool notice_exit(Lane *lane)
{
    char *signal = NULL;

    if (libssh2_channel_eof(lane->handle) != 1 ||
        !link_check(lane->link, libssh2_channel_wait_closed(lane->handle)))
        return false;
    libssh2_channel_get_exit_signal(lane->handle, &signal, NULL, NULL, NULL, NULL, NULL);
    lane->exit_status = libssh2_channel_get_exit_status(lane->handle);
    become(lane, LANE_ENDED, signal);
    libssh2_free(lane->link->transport->session, signal);
    return true;
}

static bool carry_program(Lane *lane)
{
    if (is_released(lane))
        return become(lane, LANE_ENDED, NULL);

    bool moved = send_input(lane);
    if (!lane_is_held_up(lane)) {
        moved |= receive(lane, STREAM_STDOUT);
        moved |= receive(lane, STREAM_STDERR);
    }
    return moved || notice_exit(lane);
}

/* No worker touches a relay's buffers. */
static bool carry_relay(Lane *lane)
{
    GString *inbox = lane->inbox[STREAM_STDOUT];
    bool moved = false, is_over = lane->relay < 0;

    if (!is_over && lane->sending->len == 0 && (lane->relay_events & ~POLLOUT)) {
        ssize_t count =
            recv(lane->relay, g_string_set_size(lane->sending, PIECE_SIZE)->str, PIECE_SIZE, 0);
        is_over = count == 0 || (count < 0 && errno != EAGAIN);
        g_string_truncate(lane->sending, (size_t)MAX(count, 0));
    }
    moved |= send_bytes(lane);
    if (!lane_is_held_up(lane))
        moved |= receive(lane, STREAM_STDOUT);
    if (!is_over && inbox->len) {
        ssize_t count = send(lane->relay, inbox->str, inbox->len, MSG_NOSIGNAL);
        is_over = count < 0 && errno != EAGAIN;
        g_string_erase(inbox, 0, MAX(count, 0));
        moved |= count > 0;
    }
    if (is_over || (inbox->len == 0 && libssh2_channel_eof(lane->handle) == 1))
        return become(lane, LANE_ENDED, NULL);
    return moved;
}

/* libssh2_channel_close returns at any packet, which need not be the server's close. */
static bool server_has_closed(Lane *lane)
{
    return link_check(lane->link, libssh2_channel_wait_eof(lane->handle)) &&
           link_check(lane->link, libssh2_channel_wait_closed(lane->handle));
}

static bool close_channel(Lane *lane)
{
    Link *link = lane->link;

    if (lane->relay >= 0)
        close(lane->relay);
    lane->relay = -1;
    if (!lane->handle)
        return false;

    /* A read tops the window up. Done now, it is not done again, when it would be an error. */
    if (!lane->is_closing)
        link_check(link, libssh2_channel_read(lane->handle, (char[1]){0}, 0));
    lane->is_closing = true;
    if (!link_check(link, libssh2_channel_close(lane->handle)))
        return false;
    if (link->takes_one_program && is_program(lane) && !server_has_closed(lane))
        return false;
    if (link->spent)
        libssh2_channel_free(link->spent); /* it is closed, so this does not wait */
    link->spent = lane->handle;
    lane->handle = NULL;
    return true;
}

bool lane_pump(Lane *lane)
{
    switch (lane->state) {
    case LANE_QUEUED:
        return leave_queue(lane);
    case LANE_OPENING:
        return open_channel(lane);
    case LANE_OPENED:
        return begin_starting(lane);
    case LANE_STARTING:
        return start_program(lane);
    case LANE_RUNNING:
        return is_program(lane) ? carry_program(lane) : carry_relay(lane);
    case LANE_ENDED:
    case LANE_CROWDED:
    case LANE_DENIED:
        break;
    }
    return close_channel(lane);
}

bool lane_is_finished(Lane *lane)
{
    return lane->state >= LANE_ENDED && !lane->handle && is_released(lane);
}

struct pollfd lane_watch(const Lane *lane)
{
    if (lane->relay < 0 || lane->state != LANE_RUNNING)
        return (struct pollfd){-1};

    short events = (short)((lane->sending->len ? 0 : POLLIN) |
                           (lane->inbox[STREAM_STDOUT]->len ? POLLOUT : 0));
    return (struct pollfd){events ? lane->relay : -1, events};
}

Instant lane_deadline(const Lane *lane)
{
    return lane->state == LANE_RUNNING ? lane->pace.held_until : NEVER;
}
