/* A run's logins. All jobs with the same host, user and credentials share one, as do all hosts
 * behind one bastion; another is made only when the server has no room. Workers call in here. */
#ifndef HCLRUN_COMM_SSH_POOL_H
#define HCLRUN_COMM_SSH_POOL_H

#include "comm/ssh/mux.h"

/* Idle logins are ended to stay within `max_links`. */
Pool *pool_new(size_t max_links);
void pool_free(Pool *pool);

/* Makes waiting workers look up, after a cancel. */
void pool_wake(Pool *pool);

typedef struct Session Session;

/* A running lane, and the claim on its login. */
typedef struct {
    Lane *lane;
    Session *session;
} Seat;

/* The login that a job wants: its target's, or that of a hop on the way. */
typedef struct {
    Chain *chain;
    const Hop *hop;
    bool expects_unix, forwards_agent;
    Instant deadline; /* for trying again */
} Route;

/* Why a link gave no lane. If neither flag is set, no other link would. */
typedef struct {
    bool is_crowded;
    size_t neighbours; /* the lanes that it held then */
    bool is_hopeless;  /* this link will never give one */
} Refusal;

/* Asks `link` for a lane, and waits until it runs. NULL with an error. */
typedef Lane *LaneMaker(void *context, Link *link, Refusal *refusal, CommError *error);

/* Gets a lane from some login of `route`, logging in and trying again as needed. */
bool pool_seat(const Route *route, LaneMaker *make, void *context, Seat *seat, CommError *error);

/* `seat.lane` is NULL if it has been released already. */
void pool_close(Pool *pool, Seat seat);

/* As channel_park, channel_resume and channel_retire_login. */
void pool_park(Pool *pool, Seat seat, const char *kind);
bool pool_resume(const Route *route, const char *kind, Seat *seat, int64_t *idle_ms);
void pool_retire(Pool *pool, Seat seat);

#endif
