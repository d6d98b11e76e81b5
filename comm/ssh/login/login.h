/* One attempt to log in, up to the point where the server has proved its key. It blocks, on a
 * worker thread. */
#ifndef HCLRUN_COMM_SSH_LOGIN_LOGIN_H
#define HCLRUN_COMM_SSH_LOGIN_LOGIN_H

#include "comm/ssh/host_keys/known_hosts.h"
#include "comm/ssh/login/agent.h"
#include "comm/ssh/login/server_limits.h"
#include "comm/ssh/transport/transport.h"
#include "runner/thread.h"

typedef struct {
    Hop hop;             /* its host has no brackets */
    const char *address; /* "host:port", for messages */
    bool expects_unix;   /* a greeting from Windows is an error */
    KnownHosts *known_hosts;
    Instant deadline;
    int cancel_fd;
    Arena *arena;
    Penalties *penalties;
    CommError *error; /* COMM_UNREACHABLE and COMM_LOGIN are worth another attempt */

    Proxy *proxy;         /* behind the socket in use, or NULL */
    Transport *transport; /* from login_begin on */

    /* What has been learnt of the server. */
    Str certificate;                      /* if one was fetched */
    const char *host_key;                 /* as "TYPE BASE64" */
    ServerProof proof;                    /* its `session_id` is empty until a key has signed */
    bool key_has_changed;                 /* which HOST_KEY_SSH_LENIENT allows */
    bool refuses_rsa, has_stale_key_type; /* for key_offer */
} Login;

/* A connected, non-blocking socket, or -1. */
int login_dial(Login *login);

/* Takes over `fd`, exchanges keys, and checks that the host is trusted. NULL after an error. */
Transport *login_begin(Login *login, int fd);

/* Takes over `fd`, and only has the server prove its key for `algorithms`. `host_key` is then that
 * key, or NULL if it has none. False after an error. */
bool login_ask_key(Login *login, int fd, const char *algorithms);

/* Whether to repeat the libssh2 call that returned `status`, after waiting for the socket. */
bool login_again(Login *login, int status);

#endif
