/* A non-blocking libssh2 session and its socket. One thread at a time owns it.
 *
 * libssh2 does its input and output through this module, which hides two traps. After a partial
 * send, libssh2 lets only the very same call go on, so every packet is taken whole, into a backlog
 * if need be. And once it has seen the socket end, it withholds the data that it has queued, so it
 * is told only when the owner is done. */
#ifndef HCLRUN_COMM_SSH_TRANSPORT_TRANSPORT_H
#define HCLRUN_COMM_SSH_TRANSPORT_TRANSPORT_H

#include "comm/ssh/transport/proxy.h"

#include <glib.h>
#include <libssh2.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    LIBSSH2_SESSION *session;
    int fd;
    Proxy *proxy; /* the program behind `fd`, which ends with the transport; or NULL */
    GString *backlog;
    bool is_readable;
    GString *login_input; /* all that the peer has sent, until the login is done */
    uint64_t activity;    /* grows whenever the peer sends, or takes some of the backlog */
    char *ending;         /* why nothing more will come, as a clause; or NULL */
    bool is_aborted;      /* set it to make every pending libssh2 call fail */
    void *owner;          /* for libssh2's other callbacks, whose `*abstract` is the Transport */
} Transport;

/* Takes over `fd`, which is connected and non-blocking. */
Transport *transport_new(int fd);

/* Says goodbye without waiting. It accepts NULL. */
void transport_free(Transport *transport);

/* What to poll for, and what to do with the answer. */
struct pollfd transport_watch(const Transport *transport, bool wants_input);
void transport_serve(Transport *transport, short revents);

/* Keeps the first reason. */
void transport_end(Transport *transport, const char *reason);

/* Aborts the session if `status` from libssh2 is an error other than EAGAIN. True if it is none. */
bool transport_check(Transport *transport, ssize_t status);

/* libssh2's words for its last error, good until its next call. */
const char *transport_error(const Transport *transport);

#endif
