/* How far a channel sends ahead of its server.
 *
 * A near server's window is far wider than the way there needs. What fills it only queues inside
 * sshd, which then spends much of its time moving that queue about. */
#ifndef HCLRUN_COMM_SSH_MUX_PACING_H
#define HCLRUN_COMM_SSH_MUX_PACING_H

#include "runner/thread.h"

typedef struct {
    int64_t asked_us;
    int64_t allowance; /* in bytes */
    int64_t widest_window;
    Instant held_until; /* when to look again; NEVER unless pacing_allows has said no */
} Pacing;

#define PACING_UNKNOWN ((Pacing){.allowance = INT64_MAX, .held_until = NEVER})

/* Around a request to the server. The quickest answer tells how far away it is. */
void pacing_ask(Pacing *pacing);
void pacing_hear_answer(Pacing *pacing);

/* Whether to send more, with `window` bytes of the server's window left. */
bool pacing_allows(Pacing *pacing, int64_t window);

#endif
