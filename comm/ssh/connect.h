/* Getting to a host: directly or through the hops before it, and then to a program on it. */
#ifndef HCLRUN_COMM_SSH_CONNECT_H
#define HCLRUN_COMM_SSH_CONNECT_H

#include "comm/ssh/known_hosts.h"
#include "comm/ssh/pool.h"

/* The route to the head job's target, from now. */
LoginRequest connect_route(Chain *chain);

/* One attempt to log in. `*via` is the claim on the login that carries the mux, if one does. */
Mux *connect_hop(const LoginRequest *wanted, KnownHosts *known_hosts, Session **via,
                 CommError *error);

bool connect_program(Chain *chain, const ChannelRequest *request, Lease *lease, CommError *error);

#endif
