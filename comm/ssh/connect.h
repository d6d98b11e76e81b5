/* Getting to a host: directly or through the hops before it, and then to a program on it. */
#ifndef HCLRUN_COMM_SSH_CONNECT_H
#define HCLRUN_COMM_SSH_CONNECT_H

#include "comm/ssh/known_hosts.h"
#include "comm/ssh/pool.h"

/* The route to the head job's target, from now. */
LoginRequest connect_route(Chain *chain);

/* One attempt to log in. `*via` is the claim on the login that carries the mux, if one does. The
 * keys that the server proves are added to `host_keys`, that of the login first. */
Mux *connect_hop(const LoginRequest *wanted, KnownHosts *known_hosts, Session **via,
                 GPtrArray *host_keys, CommError *error);

/* For a server that has proved `host_key`: which of the hop's `machine_keys` it holds. Without any
 * the result is `host_key`. NULL after an error, which is COMM_OTHER_MACHINE if it holds none. */
const char *connect_find_machine_key(const LoginRequest *wanted, const char *host_key,
                                     CommError *error);

bool connect_program(Chain *chain, const ChannelRequest *request, Lease *lease, CommError *error);

#endif
