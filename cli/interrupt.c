#include "cli/interrupt.h"

#include "cli/stalled_output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

/* A signal handler has no other way to be told anything. */
static int ends[2];
static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    /* The state is committed step by step, so leaving now loses nothing. A closing terminal may
     * send SIGHUP twice, so that one does not count as a second request. */
    if (interrupted && number != SIGHUP)
        _exit(128 + number);
    int saved = errno;
    if (!interrupted)
        interrupted = write(ends[1], "", 1) == 1;
    stalled_output_watch();
    errno = saved;
}

int interrupt_watch(void)
{
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return -1;
    stalled_output_prepare();
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        /* Under nohup a hang-up stays ignored. */
        if (numbers[i] != SIGHUP || inherited.sa_handler != SIG_IGN)
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
    return ends[0];
}
