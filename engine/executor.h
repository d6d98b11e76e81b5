/* The loop that drives both a plan and an apply. It takes a walk forward on the main thread, waits
 * for what runs on other threads, and watches for an interrupt. */
#ifndef HCLRUN_ENGINE_EXECUTOR_H
#define HCLRUN_ENGINE_EXECUTOR_H

#include "engine/run.h"
#include "providers/provider.h"

typedef struct {
    const Run *run;

    void *walk; /* given to the three functions */
    /* Does one small piece of work. False if nothing can be done without waiting. */
    bool (*advance)(void *walk);
    void (*on_interrupt)(void *walk); /* called once, before what runs is ended */
    void (*on_tick)(void *walk);      /* several times a second while anything runs; or NULL */

    size_t running; /* instances in progress; the walk counts them */
    size_t lent;    /* how many of them wait for their hosts, and so hold no slot */
    bool stopping;  /* nothing new starts; the walk may set it too */
    bool interrupted;
} Executor;

/* Returns once nothing runs, and the walk cannot advance or has been stopped. */
void executor_run(Executor *executor);

/* Whether -parallelism lets another instance start. */
static inline bool executor_has_room(const Executor *executor)
{
    return executor->running < executor->run->parallelism + executor->lent;
}

/* Looks for an interrupt now, and acts on it. */
void executor_check_interrupt(Executor *executor);

/* Performs a fast call at once, and returns true. Starts a slow one on another thread, and returns
 * false: executor_run then calls `done` with `data` when the answer is there. */
bool executor_call(Executor *executor, ProviderCall *call, void (*done)(void *data), void *data);

#endif
