#include "cli/stalled_output.h"

#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 3000 /* at exit, for the reader to take the next piece */
};

/* Signal handlers use these. `originals` holds, by stream, where one that is diverted led. */
static char spool_path[PATH_MAX];
static volatile sig_atomic_t originals[STDERR_FILENO + 1];

static bool is_ready(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){fd, POLLOUT}, 1, timeout_ms) != 0;
}

/* A write that the signal has interrupted starts again, and then finds the file. */
static void divert(int stream)
{
    int spool = open(spool_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (spool >= 0)
        unlink(spool_path);
    else /* Losing the output is better than leaving commands running. */
        spool = open("/dev/null", O_RDWR | O_CLOEXEC);
    originals[stream] = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(spool, stream);
    close(spool);
}

static void on_alarm(G_GNUC_UNUSED int number)
{
    int saved = errno;

    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (!originals[stream] && !is_ready(stream, 0))
            divert(stream);
    }
    alarm(1);
    errno = saved;
}

/* A pipe that is ready takes PIPE_BUF bytes without blocking. */
static void hand_over(int stream)
{
    char piece[PIPE_BUF];
    ssize_t count;

    for (off_t at = 0; (count = pread(stream, piece, sizeof piece, at)) > 0; at += count) {
        if (!is_ready(originals[stream], PATIENCE_MS) ||
            (count = write(originals[stream], piece, (size_t)count)) <= 0)
            return;
    }
}

static void at_exit(void)
{
    fflush(stdout);
    alarm(0);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (originals[stream] > 0)
            hand_over(stream);
    }
}

void stalled_output_prepare(void)
{
    unsigned long long name;

    if (spool_path[0])
        return;
    random_fill(&name, sizeof name);
    g_snprintf(spool_path, sizeof spool_path, "%s/hclrun-%llx", g_get_tmp_dir(), name);
    atexit(at_exit);
}

void stalled_output_watch(void)
{
    struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_RESTART};

    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    raise(SIGALRM);
}
