/* Asks a login in the pool for a channel, to a program or to the next hop, and waits for it.
 * `server` is the address of that login's server, for messages. */
#ifndef HCLRUN_COMM_SSH_LEASE_H
#define HCLRUN_COMM_SSH_LEASE_H

#include "comm/ssh/pool.h"

bool lease_program(const LoginRequest *wanted, const char *server, const ChannelRequest *program,
                   Lease *lease, CommError *error);

typedef struct {
    const char *host; /* without brackets */
    int port;
    const char *address; /* for messages */
} TunnelEnd;

/* Returns a socket that leads to `end`, or -1. `*via` is then the claim on the login that carries
 * it, for pool_close. */
int lease_tunnel(const LoginRequest *wanted, const char *server, const TunnelEnd *end,
                 Session **via, CommError *error);

/* When one attempt to connect, which begins now, is given up. */
Instant attempt_deadline(const LoginRequest *wanted);

#endif
