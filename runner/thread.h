/* Threads, clocks and waking. The locks are POSIX's, since ThreadSanitizer cannot see GLib's. */
#ifndef HCLRUN_RUNNER_THREAD_H
#define HCLRUN_RUNNER_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Milliseconds on the monotonic clock. */
typedef int64_t Instant;
#define NEVER INT64_MAX

Instant instant_now(void);

/* The time left, as poll takes it. */
int instant_timeout(Instant deadline);

/* The time at which a command is ended. */
typedef struct {
    Instant at;
    bool was_extended;
} Deadline;

/* Never, if `timeout_ms` is 0. */
Deadline deadline_after(int64_t timeout_ms);

/* Call it after waiting for the reader of a command's output. If the deadline passed meanwhile,
 * the command gets that time back; but only once, or a slow reader would put it off for ever. */
void deadline_excuse_wait(Deadline *deadline, Instant since);

/* Starts a thread that takes no signals. Returns 0 or an errno value. */
int thread_start(pthread_t *thread, void *(*run)(void *), void *data);

void condition_init(pthread_cond_t *condition);
void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, Instant deadline);

/* A descriptor that another thread can make readable. */
typedef struct {
    int fd;
    int ring_fd;
} Waker;

bool waker_open(Waker *waker); /* false with errno */
void waker_close(Waker *waker);
void waker_ring(const Waker *waker);
void waker_silence(const Waker *waker);

#endif
