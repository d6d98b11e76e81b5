#include "engine/apply/work.h"

Work *work_new(Applier *applier, NodeId node, Action action, Str deposed)
{
    Arena *arena = arena_new();
    Work *work = ARENA_NEW(arena, Work);
    const Task *task = &applier->schedule->tasks[node - 1];
    const Change *change = task->change;
    *work = (Work){
        .applier = applier,
        .node = node,
        .task = *task,
        .action = action,
        .arena = arena,
        .prior = state_find(applier->run->state, change->text, deposed),
        .type = change->type,
        .record = change->provider,
    };
    return work;
}

void work_report(Work *work, EventKind kind, const Value *value)
{
    Reporter *reporter = work->applier->reporter;
    work->announced = true;
    reporter->report(reporter, &(Event){.kind = kind,
                                        .change = work->task.change,
                                        .action = work->action,
                                        .value = value});
}

void work_end(Work *work, bool succeeded)
{
    Applier *applier = work->applier;
    NodeId node = work->node;
    /* A data source within a check block may fail: that is only a warning. */
    bool may_fail = work->task.decl && work->task.decl->resource->check;
    if (may_fail)
        diags_soften(&work->diags);
    diags_set_address(&work->diags, 0, work->task.change->text);
    diags_append(applier->run->diags, &work->diags);
    diags_clear(&work->diags);
    arena_free(work->arena);
    apply_task_ended(applier, node, succeeded || may_fail);
}

void work_fail(Work *work)
{
    if (work->announced)
        work_report(work, EVENT_INSTANCE_FAILED, NULL);
    work_end(work, false);
}

void work_count_success(Work *work, const Value *value)
{
    Tally *done = &work->applier->done;
    done->add += work->action == ACTION_CREATE;
    done->change += work->action == ACTION_UPDATE;
    done->destroy += work->action == ACTION_DELETE;
    if (work->announced)
        work_report(work, EVENT_INSTANCE_DONE, value);
}

static void resume(void *data)
{
    Work *work = data;
    if (work->call.result)
        work->next(work);
    else
        work_fail(work);
}

/* The state is committed before anything outside it changes, so that a crash cannot leave a file
 * with a generated key that the state has lost. */
void work_call(Work *work, void (*next)(Work *work))
{
    ProviderCall *call = &work->call;
    call->type = work->type;
    call->address = &work->task.change->address;
    call->settings = work->settings;
    call->meta = work->task.decl ? work->task.decl->resource->provider_meta : NULL;
    call->arena = work->arena;
    call->diags = &work->diags;
    work->next = next;
    if (call->operation == PROVIDER_APPLY && work->type->has_effect &&
        !apply_commit(work->applier)) {
        work_fail(work);
    } else if (executor_call(&work->applier->executor, call, resume, work)) {
        resume(work);
    }
}
