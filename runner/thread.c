#include "runner/thread.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>
#ifdef HAVE_SYS_EVENTFD_H
#include <sys/eventfd.h>
#endif

Instant instant_now(void)
{
    return g_get_monotonic_time() / 1000;
}

int instant_timeout(Instant deadline)
{
    if (deadline == NEVER)
        return -1;
    int64_t left = deadline - instant_now();
    return (int)CLAMP(left, 0, INT_MAX);
}

Deadline deadline_after(int64_t timeout_ms)
{
    return (Deadline){.at = timeout_ms ? instant_now() + timeout_ms : NEVER};
}

void deadline_excuse_wait(Deadline *deadline, Instant since)
{
    Instant now = instant_now();

    if (!deadline->was_extended && since < deadline->at && now >= deadline->at)
        *deadline = (Deadline){.at = deadline->at + now - since, .was_extended = true};
}

int thread_start(pthread_t *thread, void *(*run)(void *), void *data)
{
    /* The usual 8 MiB, times hundreds of hosts, would not fit under a modest `ulimit -v`. */
    enum {
        STACK_SIZE = 1 << 20
    };
    pthread_attr_t attributes;
    sigset_t all, before;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = pthread_create(thread, &attributes, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return status;
}

void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, Instant deadline)
{
    if (deadline == NEVER) {
        pthread_cond_wait(condition, lock);
        return;
    }
    struct timespec until = {deadline / 1000, deadline % 1000 * 1000000};
    pthread_cond_timedwait(condition, lock, &until);
}

bool waker_open(Waker *waker)
{
#ifdef HAVE_SYS_EVENTFD_H
    waker->fd = waker->ring_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
#else
    int ends[2] = {-1, -1};
    if (g_unix_open_pipe(ends, FD_CLOEXEC, NULL)) {
        g_unix_set_fd_nonblocking(ends[0], true, NULL);
        g_unix_set_fd_nonblocking(ends[1], true, NULL);
    }
    *waker = (Waker){ends[0], ends[1]};
#endif
    return waker->fd >= 0;
}

void waker_close(Waker *waker)
{
    if (waker->ring_fd != waker->fd)
        close(waker->ring_fd);
    if (waker->fd >= 0)
        close(waker->fd);
    *waker = (Waker){-1, -1};
}

void waker_ring(const Waker *waker)
{
    uint64_t one = 1;

    /* It fails only if the descriptor is readable already. */
    G_GNUC_UNUSED ssize_t written = write(waker->ring_fd, &one, sizeof one);
}

void waker_silence(const Waker *waker)
{
    uint64_t rings[32];

    while (read(waker->fd, rings, sizeof rings) == sizeof rings)
        continue;
}
