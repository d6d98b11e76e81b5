/* Getting to a host: directly or through the hops before it, and then to a program on it. */
#ifndef HCLRUN_COMM_SSH_CONNECT_H
#define HCLRUN_COMM_SSH_CONNECT_H

#include "comm/ssh/pool.h"

/* The login that the head job's target needs, with a timeout that starts now. */
LoginRequest connect_route(Chain *chain);

/* How long the head job's server may ignore keepalives. */
int64_t connect_silence_limit_ms(const Chain *chain);

/* Starts a program on the head job's target, logging in and trying again as needed. */
bool connect_program(Chain *chain, const ChannelRequest *request, Lease *lease, CommError *error);

#endif
