/* A ProxyCommand: a program whose input and output stand in for the socket to a server. */
#ifndef HCLRUN_COMM_SSH_TRANSPORT_PROXY_H
#define HCLRUN_COMM_SSH_TRANSPORT_PROXY_H

#include "comm/job/error.h"

typedef struct Proxy Proxy;

/* Runs `command` in the user's shell, as ssh does, and sets `*fd` to a non-blocking socket that
 * leads to it. NULL after an error. */
Proxy *proxy_start(const char *command, int *fd, CommError *error);

/* Ends the program and its children; close the socket first. If there is an `error` and it is that
 * the server was not reached, the program's last words are added to it. Accepts NULL. */
void proxy_stop(Proxy *proxy, CommError *error);

#endif
