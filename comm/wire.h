/* A non-blocking libssh2 session and its socket. One thread at a time owns it.
 *
 * libssh2 does its input and output through this module, which hides two traps. After a partial
 * send, libssh2 lets only the very same call go on, so every packet is taken whole, into a backlog
 * if need be. And once it has seen the socket end, it withholds the data that it has queued, so it
 * is told only when the owner is done. */
#ifndef HCLRUN_COMM_WIRE_H
#define HCLRUN_COMM_WIRE_H

#include <glib.h>
#include <libssh2.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    LIBSSH2_SESSION *session;
    int fd;
    GString *backlog;
    bool is_readable;
    uint64_t signs_of_life; /* grows whenever the peer sends, or takes some of the backlog */
    char *ending;           /* why nothing more will come, as a clause; or NULL */
    bool is_aborted;        /* set it to make every pending libssh2 call fail */
    void *owner;            /* for libssh2's other callbacks, whose `*abstract` is the Wire */
} Wire;

/* Takes over `fd`, which is connected and non-blocking. */
Wire *wire_new(int fd);

/* Says goodbye without waiting. It accepts NULL. */
void wire_free(Wire *wire);

/* What to poll for, and what to do with the answer. */
struct pollfd wire_watch(const Wire *wire, bool wants_input);
void wire_serve(Wire *wire, short revents);

/* Keeps the first reason. */
void wire_end(Wire *wire, const char *reason);

/* libssh2's words for its last error, good until its next call. */
const char *wire_error(const Wire *wire);

#endif
