#include "cli/interrupt.h"

#include "cli/stalled_output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

enum {
    /* Longer than a program gets between SIGTERM and SIGKILL, so that none is left behind. */
    PLAN_GRACE_SECONDS = 3
};

static const int watched[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction inherited[G_N_ELEMENTS(watched)];

/* A signal handler has no other way to be told anything. */
static int ends[2] = {-1, -1};
static volatile sig_atomic_t first_signal; /* 0 until there is one */

int interrupt_descriptor(void)
{
    return ends[0] >= 0 || g_unix_open_pipe(ends, FD_CLOEXEC, NULL) ? ends[0] : -1;
}

static void note_signal(int number)
{
    /* The state is committed step by step, so leaving now loses nothing. A closing terminal may
     * send SIGHUP twice, so that one does not count as a second request. */
    if (first_signal && number != SIGHUP)
        _exit(128 + number);
    if (!first_signal && write(ends[1], "", 1) == 1)
        first_signal = number;
}

static void on_signal_in_apply(int number)
{
    int saved = errno;
    note_signal(number);
    stalled_output_watch();
    errno = saved;
}

static void on_grace_over(G_GNUC_UNUSED int number)
{
    _exit(128 + first_signal);
}

static void on_signal_in_plan(int number)
{
    int saved = errno;
    note_signal(number);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_grace_over}, NULL);
    alarm(PLAN_GRACE_SECONDS);
    errno = saved;
}

static void watch(void (*handler)(int number))
{
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        sigaction(watched[i], NULL, &inherited[i]);
        /* Under nohup a hang-up stays ignored. */
        if (watched[i] != SIGHUP || inherited[i].sa_handler != SIG_IGN)
            sigaction(watched[i],
                      &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    }
}

void interrupt_watch_plan(bool is_planning)
{
    if (is_planning) {
        watch(on_signal_in_plan);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaction(watched[i], &inherited[i], NULL);
    alarm(0);
}

void interrupt_watch_apply(void)
{
    stalled_output_prepare();
    watch(on_signal_in_apply);
}
