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
