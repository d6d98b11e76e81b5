/* A multiplexed login and its channels: what the mux's thread and the workers share. */
#ifndef HCLRUN_COMM_SSH_MUX_MUX_STATE_H
#define HCLRUN_COMM_SSH_MUX_MUX_STATE_H

#include "comm/job/job.h"
#include "comm/ssh/mux/pacing.h"
#include "comm/ssh/transport/transport.h"
#include "runner/thread.h"

#include <stdatomic.h>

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
    CHANNEL_NO_ROOM, /* this mux has no room for it, but another may */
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
    size_t open_count; /* how many channels were open when there was no room for it */
    GString *outbox, *inbox[2];
    bool input_has_ended;
    bool is_released; /* no worker refers to it any more */

    /* For the worker that holds it. */
    bool is_used;
    GSList *libraries;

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
    size_t relay_skip; /* how many bytes from the relay are not for the server */
} MuxChannel;

struct Mux {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    GPtrArray *new_channels; /* channels that the thread has yet to see */
    char *failure;           /* once the thread has given up, why */
    bool is_stopping;

    Waker waker;
    pthread_t thread;
    char *agent_socket;     /* of the agent that is forwarded, or NULL */
    GString *agent_request; /* see agent_forwarding_request */
    _Atomic int64_t silence_limit_ms;
    /* Deep queues and wide windows are faster, but hundreds of logins cannot afford them. */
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
    LIBSSH2_CHANNEL *closed_handle;
};

#endif
