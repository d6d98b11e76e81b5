#include "runner/thread.h"
#include "runner/worker.h"

#include <glib.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum {
    /* Output that the main thread has yet to take. Beyond it, commands are held up. */
    MAX_POSTED_BYTES = 1 << 20,
    /* What one worker may need: a process's pipes or a socket, and an idle socket. */
    DESCRIPTORS_PER_WORKER = 8,
    DESCRIPTORS_RESERVED = 16, /* for the state, the terminal and the like */
    DESCRIPTORS_WANTED = 8192,
    POLL_INTERVAL_MS = 10, /* for posts, if no descriptor was left for the waker */
};

typedef struct {
    RunnerTask *task;
    void *data;
} Item;

struct Runner {
    pthread_mutex_t lock;
    pthread_cond_t submitted, dispatched, slot_returned;
    GQueue work, posts; /* of Item */
    size_t posted_bytes;
    GArray *workers; /* of pthread_t; NULL until there is work */
    size_t idle_count, max_workers;
    bool is_closing;

    GQueue early_waits;  /* of HostWait: those that still hold their slots */
    GQueue ending_waits; /* those that want theirs back */
    size_t lent_count;

    atomic_uint round;
    atomic_bool is_cancelled;
    Waker post_waker, cancel_waker;
    const RunnerShare *share;
    void *shared;
};

Runner *runner_new(void)
{
    Runner *runner = g_new0(Runner, 1);

    pthread_mutex_init(&runner->lock, NULL);
    condition_init(&runner->submitted);
    condition_init(&runner->dispatched);
    condition_init(&runner->slot_returned);
    waker_open(&runner->post_waker);
    waker_open(&runner->cancel_waker);
    return runner;
}

void runner_free(Runner *runner)
{
    if (!runner)
        return;
    if (runner->workers) {
        pthread_mutex_lock(&runner->lock);
        runner->is_closing = true;
        pthread_cond_broadcast(&runner->submitted);
        pthread_mutex_unlock(&runner->lock);
        for (guint i = 0; i < runner->workers->len; i++)
            pthread_join(g_array_index(runner->workers, pthread_t, i), NULL);
        g_array_unref(runner->workers);
    }
    if (runner->share)
        runner->share->close(runner->shared);
    waker_close(&runner->post_waker);
    waker_close(&runner->cancel_waker);
    pthread_cond_destroy(&runner->submitted);
    pthread_cond_destroy(&runner->dispatched);
    pthread_cond_destroy(&runner->slot_returned);
    pthread_mutex_destroy(&runner->lock);
    g_free(runner);
}

static void push_item(GQueue *queue, RunnerTask *task, void *data)
{
    Item item = {task, data};

    g_queue_push_tail(queue, g_memdup2(&item, sizeof item));
}

static void run_item(Item *item)
{
    item->task(item->data);
    g_free(item);
}

static void *serve(void *data)
{
    Runner *runner = data;

    pthread_mutex_lock(&runner->lock);
    while (!runner->is_closing) {
        Item *item = g_queue_pop_head(&runner->work);
        if (item) {
            pthread_mutex_unlock(&runner->lock);
            run_item(item);
            pthread_mutex_lock(&runner->lock);
        } else {
            runner->idle_count++;
            condition_wait(&runner->submitted, &runner->lock, NEVER);
            runner->idle_count--;
        }
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

/* With few descriptors, jobs take turns rather than fail. */
static size_t affordable_workers(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {MIN(limit.rlim_max, DESCRIPTORS_WANTED), limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    if (limit.rlim_cur < DESCRIPTORS_RESERVED + DESCRIPTORS_PER_WORKER)
        return 1;
    return (size_t)MIN((limit.rlim_cur - DESCRIPTORS_RESERVED) / DESCRIPTORS_PER_WORKER, INT_MAX);
}

void runner_submit(Runner *runner, RunnerTask *task, void *data)
{
    if (!runner->workers) {
        runner->workers = g_array_new(false, false, sizeof(pthread_t));
        runner->max_workers = affordable_workers();
    }
    pthread_mutex_lock(&runner->lock);
    push_item(&runner->work, task, data);
    pthread_cond_signal(&runner->submitted);

    pthread_t thread;
    if (runner->work.length > runner->idle_count && runner->workers->len < runner->max_workers &&
        thread_start(&thread, serve, runner) == 0)
        g_array_append_val(runner->workers, thread);
    pthread_mutex_unlock(&runner->lock);
}

void runner_post(Runner *runner, RunnerTask *task, void *data, size_t size)
{
    pthread_mutex_lock(&runner->lock);
    while (size && runner->posted_bytes >= MAX_POSTED_BYTES && runner->workers->len)
        condition_wait(&runner->dispatched, &runner->lock, NEVER);
    if (runner->posts.length == 0)
        waker_ring(&runner->post_waker);
    push_item(&runner->posts, task, data);
    runner->posted_bytes += size;
    pthread_mutex_unlock(&runner->lock);
}

static bool run_posts(Runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    GQueue posts = runner->posts;
    if (posts.length) {
        g_queue_init(&runner->posts);
        runner->posted_bytes = 0;
        waker_silence(&runner->post_waker);
        pthread_cond_broadcast(&runner->dispatched);
    }
    pthread_mutex_unlock(&runner->lock);

    bool any = posts.length > 0;
    while (posts.length)
        run_item(g_queue_pop_head(&posts));
    return any;
}

void runner_dispatch(Runner *runner, int timeout_ms, int wake_fd)
{
    /* If the system gave us no thread at all, local work still gets done. */
    if (runner->workers && runner->workers->len == 0 && runner->work.length)
        run_item(g_queue_pop_head(&runner->work));
    if (run_posts(runner))
        return;

    struct pollfd fds[] = {{runner->post_waker.fd, POLLIN}, {wake_fd, POLLIN}};
    poll(fds, G_N_ELEMENTS(fds), runner->post_waker.fd < 0 ? POLL_INTERVAL_MS : timeout_ms);
    run_posts(runner);
}

static void only_wake(G_GNUC_UNUSED void *data)
{
}

void runner_begin_wait(Runner *runner, HostWait *wait, Instant lends_at)
{
    pthread_mutex_lock(&runner->lock);
    if (wait->stage == WAIT_OVER) {
        *wait = (HostWait){.lends_at = NEVER, .stage = WAIT_HOLDS_SLOT};
        g_queue_push_tail(&runner->early_waits, wait);
    }
    bool is_news = lends_at < wait->lends_at && lends_at <= instant_now();
    wait->lends_at = MIN(wait->lends_at, lends_at);
    pthread_mutex_unlock(&runner->lock);
    if (is_news)
        runner_post(runner, only_wake, NULL, 0);
}

void runner_end_wait(Runner *runner, HostWait *wait)
{
    pthread_mutex_lock(&runner->lock);
    bool has_lent = wait->stage == WAIT_LENDS_SLOT;
    if (wait->stage == WAIT_HOLDS_SLOT)
        g_queue_remove(&runner->early_waits, wait);
    if (has_lent)
        g_queue_push_tail(&runner->ending_waits, wait);
    else
        wait->stage = WAIT_OVER;
    pthread_mutex_unlock(&runner->lock);
    if (!has_lent)
        return;

    runner_post(runner, only_wake, NULL, 0);
    pthread_mutex_lock(&runner->lock);
    while (wait->stage != WAIT_OVER)
        condition_wait(&runner->slot_returned, &runner->lock, NEVER);
    pthread_mutex_unlock(&runner->lock);
}

/* With the lock. Whatever holds the slots then waits for one of the workers that want theirs back.
 */
static bool is_stuck(const Runner *runner)
{
    return runner->posts.length == 0 && !(runner->work.length && runner->idle_count) &&
           runner->idle_count + runner->lent_count == runner->workers->len;
}

size_t runner_lend_slots(Runner *runner, size_t taken, size_t slots)
{
    Instant now = instant_now();

    pthread_mutex_lock(&runner->lock);
    /* A waiting worker keeps its thread and descriptors, and some must be left for other work. */
    for (GList *link = runner->early_waits.head, *next;
         link && runner->lent_count < runner->max_workers / 2; link = next) {
        HostWait *wait = link->data;
        next = link->next;
        if (wait->lends_at > now)
            continue;
        wait->stage = WAIT_LENDS_SLOT;
        runner->lent_count++;
        g_queue_delete_link(&runner->early_waits, link);
    }
    while (runner->ending_waits.length &&
           (taken < slots + runner->lent_count || runner->is_cancelled || is_stuck(runner))) {
        ((HostWait *)g_queue_pop_head(&runner->ending_waits))->stage = WAIT_OVER;
        runner->lent_count--;
        pthread_cond_broadcast(&runner->slot_returned);
    }
    size_t lent_count = runner->lent_count;
    pthread_mutex_unlock(&runner->lock);
    return lent_count;
}

void runner_begin_round(Runner *runner)
{
    runner->round++;
}

unsigned runner_round(const Runner *runner)
{
    return runner->round;
}

void runner_cancel(Runner *runner)
{
    runner->is_cancelled = true;
    waker_ring(&runner->cancel_waker);
    if (runner->share)
        runner->share->wake(runner->shared);
}

bool runner_is_cancelled(const Runner *runner)
{
    return runner->is_cancelled;
}

int runner_cancel_fd(const Runner *runner)
{
    return runner->cancel_waker.fd;
}

void *runner_share(Runner *runner, const RunnerShare *share)
{
    if (!runner->share) {
        runner->share = share;
        runner->shared = share->open(affordable_workers());
    }
    return runner->shared;
}

typedef struct {
    Runner *runner;
    void (*work)(void *data, int cancel_fd);
    RunnerTask *done;
    void *data;
} Call;

static void run_call(void *data)
{
    Call *call = data;

    call->work(call->data, runner_cancel_fd(call->runner));
    runner_post(call->runner, call->done, call->data, 0);
    g_free(call);
}

void runner_call(Runner *runner, void (*work)(void *data, int cancel_fd), void (*done)(void *data),
                 void *data)
{
    Call call = {runner, work, done, data};

    runner_submit(runner, run_call, g_memdup2(&call, sizeof call));
}
