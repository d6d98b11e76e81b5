#include "comm/ssh/send_window.h"

#include <glib.h>

enum {
    /* OpenSSH gives window back after every three packets of 32 KiB. */
    LEAST_ALLOWANCE = 256 << 10,
    BYTES_PER_MICROSECOND = 512, /* about as fast as an sshd can take them */
    /* Other servers wait until a third or half of the window is used, which would be for ever. */
    PATIENCE_MS = 50,
};

void pace_ask(Pace *pace)
{
    pace->asked_us = g_get_monotonic_time();
}

void pace_hear_answer(Pace *pace)
{
    int64_t round_trip_us = g_get_monotonic_time() - pace->asked_us;

    pace->allowance = MIN(pace->allowance, LEAST_ALLOWANCE + round_trip_us * BYTES_PER_MICROSECOND);
}

bool pace_allows(Pace *pace, int64_t window)
{
    pace->widest_window = MAX(pace->widest_window, window);
    if (pace->widest_window - window >= pace->allowance) {
        Instant now = instant_now();
        pace->held_until = MIN(pace->held_until, now + PATIENCE_MS);
        if (now < pace->held_until)
            return false;
        pace->allowance = INT64_MAX;
    }
    pace->held_until = NEVER;
    return true;
}
