/* A run's logins. All jobs with the same host, user and credentials share one, as do all hosts
 * behind one bastion; another is made only when the server has no room. Workers call in here. */
#ifndef HCLRUN_COMM_SSH_POOL_H
#define HCLRUN_COMM_SSH_POOL_H

#include "comm/job/chain.h"
#include "comm/ssh/host_keys/known_hosts.h"
#include "comm/ssh/login/server_limits.h"
#include "comm/ssh/mux/mux.h"

/* Idle logins are ended to stay within `max_logins`. */
Pool *pool_new(size_t max_logins);
void pool_free(Pool *pool);

/* Makes waiting workers look up, after a cancel. */
void pool_wake(Pool *pool);

/* As jobs_end_logins. */
void pool_end_logins(Pool *pool, bool (*is_needed)(void *context, const char *login),
                     void *context);

typedef struct Session Session;

/* A running channel, and the claim on its login. */
typedef struct {
    MuxChannel *mux_channel;
    Session *session;
    const char *host_key; /* with which the server proved itself to that login */
} Lease;

typedef struct LoginMethods LoginMethods;

/* The login that a job wants: its target's, or that of a hop on the way. */
typedef struct {
    Chain *chain;
    const Hop *hop;
    bool expects_unix, forwards_agent;
    Instant deadline; /* for trying again */
    /* It is the target's, for a job that has yet to start. Its worker then lends its slot while it
     * waits. */
    bool is_first;
    bool shares_deadline; /* the time that the server has been down already is taken off */
    const LoginMethods *methods;
} LoginRequest;

typedef struct {
    Mux *mux; /* NULL after `failure` */
    CommError failure;
    Session *via;         /* the claim on the login that carries the mux, if one does */
    GPtrArray *host_keys; /* those that the server has proved, the login's own first */
    Penalties penalties;
} LoginAttempt;

/* The pool decides when to connect, and these do it. They may use the pool for the hops before. */
struct LoginMethods {
    void (*log_in)(const LoginRequest *wanted, KnownHosts *known_hosts, LoginAttempt *attempt);
    /* For a server that has proved `host_key`: which of the hop's `machine_keys` it holds, or
     * `host_key` if there are none. NULL after an error, COMM_OTHER_MACHINE if it holds none. */
    const char *(*find_machine_key)(const LoginRequest *wanted, const char *host_key,
                                    Penalties *penalties, CommError *error);
};

/* Why a mux gave no channel. If neither flag is set, no other mux would. */
typedef struct {
    bool has_no_room;
    size_t open_count; /* the channels that it held then */
    bool is_unusable;  /* this mux will never give one */
} Refusal;

/* Asks `mux` for a channel, and waits until it runs. NULL with an error. */
typedef MuxChannel *MuxChannelOpener(void *context, Mux *mux, Refusal *refusal, CommError *error);

/* Gets a channel from some login of `request`, logging in and trying again as needed. */
bool pool_lease(const LoginRequest *request, MuxChannelOpener *make, void *context, Lease *lease,
                CommError *error);

/* `lease.mux_channel` is NULL if it has been released already. */
void pool_close(Pool *pool, Lease lease);

/* As channel_park, channel_resume and channel_retire_login. */
void pool_park(Pool *pool, Lease lease, const char *kind);
bool pool_resume(const LoginRequest *wanted, const char *kind, Lease *lease, int64_t *idle_ms);
void pool_retire(Pool *pool, Lease lease);

#endif
