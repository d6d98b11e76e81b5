/* When a server can take another attempt to log in, from any user.
 *
 * sshd drops connections when too many have yet to log in (MaxStartups). From OpenSSH 9.8 on, it
 * also adds up a penalty for each that ends without a login, and turns the address away, for ssh
 * too, while more than 15 seconds of it are left (PerSourcePenalties). All figures are its
 * defaults. */
#ifndef HCLRUN_COMM_SSH_LOGIN_SERVER_LIMITS_H
#define HCLRUN_COMM_SSH_LOGIN_SERVER_LIMITS_H

#include "runner/thread.h"

/* Starts zeroed. */
typedef struct {
    int attempts; /* under way */
    bool has_accepted_login;
    Instant penalty_end;
    Instant down_since; /* the first of the attempts that have not reached it; or 0 */
    unsigned round;     /* the runner's, in which that was */
} ServerLimits;

/* What one attempt did to earn a penalty. Starts zeroed. */
typedef struct {
    bool server_keeps_penalties;
    int key_checks; /* connections that ended before any credential was offered */
    bool was_refused;
} Penalties;

/* Whether the server that greets with `banner` keeps penalties. */
bool server_keeps_penalties(const char *banner);

/* When an attempt may begin; NEVER if another must end first. `has_failed` is whether the last
 * attempt with these credentials did. */
Instant server_next_attempt(const ServerLimits *server, bool has_failed);

void server_begin_attempt(ServerLimits *server);
void server_end_attempt(ServerLimits *server, bool has_logged_in, const Penalties *penalties);

#endif
