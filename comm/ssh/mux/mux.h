/* The multiplexer of one login: a thread that alone calls libssh2 for it, and carries each channel
 * between the socket and buffers that a worker shares. */
#ifndef HCLRUN_COMM_SSH_MUX_MUX_H
#define HCLRUN_COMM_SSH_MUX_MUX_H

#include "comm/ssh/mux/channel_request.h"
#include "comm/ssh/mux/mux_channel.h"

typedef struct {
    const char *socket; /* NULL to forward no agent */
    Str request;        /* see agent_forwarding_request */
} ForwardedAgent;

/* Takes over `transport`, also on failure, which is NULL with errno. The mux is given up when the
 * server has ignored keepalives for `silence_limit_ms`. */
Mux *mux_new(Transport *transport, ForwardedAgent agent, int64_t silence_limit_ms);

/* Logs out. Every channel must have been released. */
void mux_free(Mux *mux);

bool mux_has_failed(Mux *mux);

/* Makes waiting workers look up, after a cancel. */
void mux_wake(Mux *mux);

/* Both ask for a channel and return at once. The tunnel takes over the socket `relay`, and lasts
 * until the other end of that is closed. */
MuxChannel *mux_run(Mux *mux, const ChannelRequest *request);
MuxChannel *mux_tunnel(Mux *mux, const char *host, int port, int relay);

#endif
