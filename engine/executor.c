#include "engine/executor.h"

#include <poll.h>

enum {
    TICK_MS = 100,
    /* How long the walk may go on before answers and interrupts are looked for. */
    SLICE_MICROSECONDS = 10 * 1000,
};

void executor_check_interrupt(Executor *executor)
{
    struct pollfd interrupt = {executor->run->interrupt_fd, POLLIN};
    if (executor->interrupted || poll(&interrupt, 1, 0) <= 0)
        return;
    executor->interrupted = executor->stopping = true;
    executor->on_interrupt(executor->walk);
    runner_cancel(executor->run->runner);
}

/* Returns whether there may be more to do without waiting. It returns as soon as an instance is
 * left running, so that an interrupt is seen before the next one starts. */
static bool advance_for_a_slice(Executor *executor)
{
    size_t was_running = executor->running;
    gint64 deadline = g_get_monotonic_time() + SLICE_MICROSECONDS;
    while (!executor->stopping && executor->advance(executor->walk)) {
        if (executor->running > was_running || g_get_monotonic_time() >= deadline)
            return true;
    }
    return false;
}

void executor_run(Executor *executor)
{
    const Run *run = executor->run;
    runner_begin_round(run->runner);
    for (;;) {
        executor_check_interrupt(executor);
        executor->lent = runner_lend_slots(run->runner, executor->running, run->parallelism);
        bool has_more = advance_for_a_slice(executor);
        if (!has_more && !executor->running)
            return;
        if (executor->on_tick)
            executor->on_tick(executor->walk);
        runner_dispatch(run->runner, has_more ? 0 : TICK_MS,
                        executor->interrupted ? -1 : run->interrupt_fd);
    }
}

typedef struct {
    Executor *executor;
    ProviderCall *call;
    void (*done)(void *data);
    void *data;
} SlowCall;

/* The call watches the interrupt itself, so it ends even while the main thread is held up. */
static void perform_slow_call(void *data, int runner_cancel_fd)
{
    (void)runner_cancel_fd;
    const SlowCall *slow = data;
    provider_perform(slow->call, slow->executor->run->interrupt_fd);
}

/* If an interrupt has ended the call, the walk learns of that first. */
static void end_slow_call(void *data)
{
    const SlowCall *slow = data;
    executor_check_interrupt(slow->executor);
    slow->done(slow->data);
}

bool executor_call(Executor *executor, ProviderCall *call, void (*done)(void *data), void *data)
{
    if (!provider_is_slow(call)) {
        provider_perform(call, -1);
        return true;
    }
    SlowCall *slow = ARENA_NEW(call->arena, SlowCall);
    *slow = (SlowCall){.executor = executor, .call = call, .done = done, .data = data};
    runner_call(executor->run->runner, perform_slow_call, end_slow_call, slow);
    return false;
}
