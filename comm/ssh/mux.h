/* A logged-in session, and the thread that owns it. That thread alone calls libssh2: it carries
 * each channel between the socket and buffers that a worker shares. */
#ifndef HCLRUN_COMM_SSH_MUX_H
#define HCLRUN_COMM_SSH_MUX_H

#include "comm/ssh/channel.h"
#include "comm/ssh/pacing.h"
#include "comm/ssh/transport.h"

enum {
    PIECE_SIZE = 32000, /* what is read at once: just under what libssh2 puts in a packet */
    /* What a channel holds for its worker. The rest waits in SSH's window. */
    INBOX_SIZE = 64 << 10,
    ROOMY_OUTBOX_SIZE = 8 * PIECE_SIZE,
};

typedef struct Mux Mux;

typedef enum {
    CHANNEL_QUEUED,
    CHANNEL_OPENING,
    CHANNEL_OPENED, /* but not yet started */
    CHANNEL_STARTING,
    CHANNEL_RUNNING,
    /* From here on, the channel is over for its worker. */
    CHANNEL_ENDED,
    CHANNEL_CROWDED, /* this mux has no room for it, but another may */
    CHANNEL_DENIED,
} MuxChannelState;

typedef struct {
    Mux *mux;

    /* Fixed: a program, a tunnel to `host`, or else a connection to the agent. */
    char *command, *subsystem, *host;
    int port;
    bool pty;

    /* Under the mux's lock. Only the mux's thread changes `state`. */
    MuxChannelState state;
    char *reason; /* why it was denied, or the signal that ended it */
    int exit_status;
    size_t neighbours; /* how many channels were open when it was crowded out */
    GString *outbox, *inbox[2];
    bool input_has_ended;
    bool is_released; /* no worker refers to it any more */

    bool is_used; /* for the worker that holds it */

    /* The mux's thread's own. */
    LIBSSH2_CHANNEL *handle;
    Instant queued_since;
    GString *sending; /* libssh2 wants the same bytes again after EAGAIN */
    size_t sent;
    Pacing pacing;
    int requests_done;
    bool sent_eof, is_closing;
    int relay; /* the socket that a tunnel or the agent is carried to, instead of a worker; or -1 */
    short relay_events;
} MuxChannel;

struct Mux {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    GPtrArray *arrivals; /* channels that the thread has yet to see */
    char *failure;       /* once the thread has given up, why */
    bool is_stopping;

    Waker waker;
    pthread_t thread;
    bool forwards_agent;
    int64_t silence_limit_ms;
    /* Deep queues and wide windows are faster, but hundreds of muxs cannot afford them. */
    bool is_roomy;
    bool takes_one_program; /* at a time, as if the server refused a second */

    /* The thread's own. */
    Transport *transport;
    GPtrArray *channels;
    /* libssh2 keeps one state a session for opening, and mistakes one channel's answer to a request
     * for another's. So one channel at a time opens, and one starts. */
    MuxChannel *opening, *starting;
    Instant opening_since;
    /* libssh2 reads the socket only on behalf of a channel, so a closed one is kept for that. */
    LIBSSH2_CHANNEL *spent;
};

/* Takes over `transport`, also on failure, which is NULL with errno. The mux is given up when the
 * server has ignored keepalives for `silence_limit_ms`. */
Mux *mux_new(Transport *transport, bool forwards_agent, int64_t silence_limit_ms);

/* Logs out. Every channel must have been released. */
void mux_free(Mux *mux);

bool mux_has_failed(Mux *mux);

/* Makes waiting workers look up, after a cancel. */
void mux_wake(Mux *mux);

/* Both ask for a channel and return at once. The tunnel takes over the socket `relay`, and lasts
 * until the other end of that is closed. */
MuxChannel *mux_run(Mux *mux, const ChannelRequest *request);
MuxChannel *mux_tunnel(Mux *mux, const char *host, int port, int relay);

/* The worker is done with it. A program's channel is then closed. */
void mux_channel_release(MuxChannel *channel);

/* The rest is for the mux's thread. */

MuxChannel *mux_channel_new(Mux *mux, int relay);
void mux_channel_free(MuxChannel *channel);

/* Does what can be done without waiting. Returns whether anything was. */
bool mux_channel_pump(MuxChannel *channel);

bool mux_channel_is_finished(MuxChannel *channel);

/* Whether libssh2 may hold data for which the channel has no room yet. */
bool mux_channel_is_held_up(MuxChannel *channel);

/* What to poll for, and until when at the latest. */
struct pollfd mux_channel_watch(const MuxChannel *channel);
Instant mux_channel_deadline(const MuxChannel *channel);

/* Ends the mux if `status` from libssh2 is an error other than EAGAIN. True if it is no error. */
bool mux_check(Mux *mux, ssize_t status);

#endif
