#include "comm/ssh/login/server_limits.h"

#include <glib.h>
#include <string.h>

enum {
    MAX_ATTEMPTS = 8,       /* MaxStartups is 10 */
    MAX_FIRST_ATTEMPTS = 2, /* which may all be refused, and leave room for one more */
    REFUSAL_PENALTY_MS = 5000,
    KEY_CHECK_PENALTY_MS = 1000,
};

bool server_keeps_penalties(const char *banner)
{
    const char *name = banner ? strstr(banner, "-OpenSSH_") : NULL;
    if (!name)
        return false;

    char *rest;
    guint64 major = g_ascii_strtoull(name + strcspn(name, "0123456789"), &rest, 10);
    return major > 9 || (major == 9 && *rest == '.' && g_ascii_strtoull(rest + 1, NULL, 10) >= 8);
}

/* Credentials that were refused wait until no penalty is left, which leaves room for other users,
 * for ssh and for the next run. Others go ahead while a refusal would still leave some. */
Instant server_next_attempt(const ServerLimits *server, bool has_failed)
{
    int most = server->has_accepted_login ? MAX_ATTEMPTS : MAX_FIRST_ATTEMPTS;

    if (instant_now() < server->penalty_end || (has_failed && server->penalty_end))
        most = 1;
    if (server->attempts >= most)
        return NEVER;
    return server->penalty_end - (has_failed ? 0 : REFUSAL_PENALTY_MS);
}

void server_begin_attempt(ServerLimits *server)
{
    server->attempts++;
}

void server_end_attempt(ServerLimits *server, bool has_logged_in, const Penalties *penalties)
{
    int penalty_ms =
        penalties->key_checks * KEY_CHECK_PENALTY_MS + penalties->was_refused * REFUSAL_PENALTY_MS;

    server->attempts--;
    server->has_accepted_login |= has_logged_in;
    if (penalties->server_keeps_penalties && penalty_ms)
        server->penalty_end = MAX(server->penalty_end, instant_now()) + penalty_ms;
}
