#include "comm/ssh/mux/pacing.h"

#include <glib.h>

enum {
    /* OpenSSH gives window back after every three packets of 32 KiB. */
    LEAST_ALLOWANCE = 256 << 10,
    BYTES_PER_MICROSECOND = 512, /* about as fast as an sshd can take them */
    /* Other servers wait until a third or half of the window is used, which would be for ever. */
    PATIENCE_MS = 50,
};

void pacing_ask(Pacing *pacing)
{
    pacing->asked_us = g_get_monotonic_time();
}

void pacing_hear_answer(Pacing *pacing)
{
    int64_t round_trip_us = g_get_monotonic_time() - pacing->asked_us;

    pacing->allowance =
        MIN(pacing->allowance, LEAST_ALLOWANCE + round_trip_us * BYTES_PER_MICROSECOND);
}

bool pacing_allows(Pacing *pacing, int64_t window)
{
    pacing->widest_window = MAX(pacing->widest_window, window);
    if (pacing->widest_window - window >= pacing->allowance) {
        Instant now = instant_now();
        pacing->held_until = MIN(pacing->held_until, now + PATIENCE_MS);
        if (now < pacing->held_until)
            return false;
        pacing->allowance = INT64_MAX;
    }
    pacing->held_until = NEVER;
    return true;
}
