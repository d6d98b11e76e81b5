#include "engine/plan/candidate.h"

#include "engine/plan/internal.h"

enum {
    /* Candidates that wait behind a slow one keep their memory, so only this many may. */
    MAX_WAITING_CANDIDATES = 1000
};

bool candidate_may_start(const Planner *planner, const CandidateQueue *queue)
{
    return executor_has_room(&planner->executor) &&
           queue->length < planner->executor.running + MAX_WAITING_CANDIDATES;
}

Candidate *candidate_new(Planner *planner, CandidateQueue *queue)
{
    Arena *arena = planner->spare_arena ? g_steal_pointer(&planner->spare_arena) : arena_new();
    Candidate *candidate = ARENA_NEW(arena, Candidate);
    candidate->planner = planner;
    candidate->arena = arena;
    candidate->queue = queue;
    *(queue->length++ ? &queue->last->behind : &queue->first) = candidate;
    queue->last = candidate;
    return candidate;
}

/* Most candidates finish before the next starts, so one arena serves them all. */
static void release(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    Arena *arena = candidate->arena;
    diags_clear(&candidate->diags);
    arena_reset(arena);
    arena_free(planner->spare_arena);
    planner->spare_arena = arena;
}

static void finish_in_order(CandidateQueue *queue)
{
    while (queue->length && queue->first->awaits_finish) {
        Candidate *candidate = queue->first;
        queue->first = candidate->behind;
        queue->length--;
        candidate->failed = candidate->failed || candidate->planner->executor.stopping;
        candidate->finish(candidate);
        diags_set_address(&candidate->diags, 0, candidate->change.text);
        diags_append(&queue->diags, &candidate->diags);
        release(candidate);
    }
}

static void run_stages(void *data)
{
    Candidate *candidate = data;
    Executor *executor = &candidate->planner->executor;
    while (candidate->next_stage) {
        Stage *stage = candidate->next_stage;
        candidate->next_stage = NULL;
        candidate->failed = executor->stopping || !stage(candidate);
        if (candidate->next_stage &&
            !executor_call(executor, &candidate->call, run_stages, candidate))
            return;
    }
    bool (*look)(Candidate *) = candidate->look;
    candidate->look = NULL;
    if (look && !candidate->failed && look(candidate))
        return;
    executor->running--;
    candidate->awaits_finish = true;
    finish_in_order(candidate->queue);
}

void candidate_start(Candidate *candidate, Stage *first, void (*finish)(Candidate *candidate))
{
    candidate->next_stage = first;
    candidate->finish = finish;
    candidate->planner->executor.running++;
    run_stages(candidate);
}

void candidate_resume(void *candidate)
{
    run_stages(candidate);
}

bool candidate_call(Candidate *candidate, Stage *next)
{
    candidate->call.address = &candidate->change.address;
    candidate->call.arena = candidate->arena;
    candidate->call.diags = &candidate->diags;
    candidate->call.meta = candidate->decl ? candidate->decl->resource->provider_meta : NULL;
    candidate->next_stage = next;
    return true;
}

void candidate_queue_report(const Planner *planner, CandidateQueue *queue)
{
    if (!planner->executor.interrupted)
        diags_append(planner->run->diags, &queue->diags);
    diags_clear(&queue->diags);
}
