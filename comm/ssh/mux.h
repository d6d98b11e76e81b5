/* A logged-in session, and the thread that owns it. That thread alone calls libssh2: it carries
 * each lane, which is one SSH channel, between the socket and buffers that a worker shares. */
#ifndef HCLRUN_COMM_SSH_MUX_H
#define HCLRUN_COMM_SSH_MUX_H

#include "comm/ssh/channel.h"
#include "comm/ssh/send_window.h"
#include "comm/ssh/transport.h"

enum {
    PIECE_SIZE = 32000, /* what is read at once: just under what libssh2 puts in a packet */
    /* What a lane holds for its worker. The rest waits in SSH's window. */
    INBOX_SIZE = 64 << 10,
    ROOMY_OUTBOX_SIZE = 8 * PIECE_SIZE,
};

typedef struct Link Link;

typedef enum {
    LANE_QUEUED,
    LANE_OPENING,
    LANE_OPENED, /* but not yet started */
    LANE_STARTING,
    LANE_RUNNING,
    /* From here on, the lane is over for its worker. */
    LANE_ENDED,
    LANE_CROWDED, /* this link has no room for it, but another may */
    LANE_DENIED,
} LaneState;

typedef struct {
    Link *link;

    /* Fixed: a program, a tunnel to `host`, or else a connection to the agent. */
    char *command, *subsystem, *host;
    int port;
    bool pty;

    /* Under the link's lock. Only the link's thread changes `state`. */
    LaneState state;
    char *reason; /* why it was denied, or the signal that ended it */
    int exit_status;
    size_t neighbours; /* how many lanes were open when it was crowded out */
    GString *outbox, *inbox[2];
    bool input_has_ended;
    bool is_released; /* no worker refers to it any more */

    bool is_used; /* for the worker that holds it */

    /* The link's thread's own. */
    LIBSSH2_CHANNEL *handle;
    Instant queued_since;
    GString *sending; /* libssh2 wants the same bytes again after EAGAIN */
    size_t sent;
    Pace pace;
    int requests_done;
    bool sent_eof, is_closing;
    int relay; /* the socket that a tunnel or the agent is carried to, instead of a worker; or -1 */
    short relay_events;
} Lane;

struct Link {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    GPtrArray *arrivals; /* lanes that the thread has yet to see */
    char *failure;       /* once the thread has given up, why */
    bool is_stopping;

    Bell bell;
    pthread_t thread;
    bool forwards_agent;
    int64_t silence_limit_ms;
    /* Deep queues and wide windows are faster, but hundreds of links cannot afford them. */
    bool is_roomy;
    bool takes_one_program; /* at a time, as if the server refused a second */

    /* The thread's own. */
    Transport *transport;
    GPtrArray *lanes;
    /* libssh2 keeps one state a session for opening, and mistakes one lane's answer to a request
     * for another's. So one lane at a time opens, and one starts. */
    Lane *opening, *starting;
    Instant opening_since;
    /* libssh2 reads the socket only on behalf of a channel, so a closed one is kept for that. */
    LIBSSH2_CHANNEL *spent;
};

/* Takes over `transport`, also on failure, which is NULL with errno. The link is given up when the
 * server has ignored keepalives for `silence_limit_ms`. */
Link *link_new(Transport *transport, bool forwards_agent, int64_t silence_limit_ms);

/* Logs out. Every lane must have been released. */
void link_free(Link *link);

bool link_has_failed(Link *link);

/* Makes waiting workers look up, after a cancel. */
void link_wake(Link *link);

/* Both ask for a lane and return at once. The tunnel takes over the socket `relay`, and lasts
 * until the other end of that is closed. */
Lane *link_run(Link *link, const ChannelRequest *request);
Lane *link_tunnel(Link *link, const char *host, int port, int relay);

/* The worker is done with it. A program's lane is then closed. */
void lane_release(Lane *lane);

/* The rest is for the link's thread. */

Lane *lane_new(Link *link, int relay);
void lane_free(Lane *lane);

/* Does what can be done without waiting. Returns whether anything was. */
bool lane_pump(Lane *lane);

bool lane_is_finished(Lane *lane);

/* Whether libssh2 may hold data for which the lane has no room yet. */
bool lane_is_held_up(Lane *lane);

/* What to poll for, and until when at the latest. */
struct pollfd lane_watch(const Lane *lane);
Instant lane_deadline(const Lane *lane);

/* Ends the link if `status` from libssh2 is an error other than EAGAIN. True if it is no error. */
bool link_check(Link *link, ssize_t status);

#endif
