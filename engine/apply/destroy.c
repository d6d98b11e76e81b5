/* The stages that run one object's destroy steps, destroy it and drop its record. */
#include "engine/apply/work.h"

#include "engine/catalog.h"
#include "engine/destroy_values/destroy_values.h"
#include "engine/proposal.h"

static void forget(Work *work)
{
    state_remove(work->applier->run->state, work->prior);
    bool had_effect = work->action == ACTION_DELETE &&
                      (work->task.change->step_count || (work->type && work->type->has_effect));
    if (had_effect && !apply_commit(work->applier)) {
        work_fail(work);
        return;
    }
    work_count_success(work, NULL);
    work_end(work, true);
}

/* The provider may fail and still say what is left of the object. */
static void finish_destroying(Work *work)
{
    const Value *left = work->call.result;
    if (!work->diags.error_count) {
        forget(work);
        return;
    }
    if (!value_is_null(left)) {
        const Run *run = work->applier->run;
        Object object = *work->prior;
        left = proposal_mark(work->arena, &work->type->schema, left, object.value);
        object.value = value_keep(run->arena, work->arena, left);
        object.provider = provider_record_copy(run->arena, work->call.result_record);
        state_put(run->state, &object);
    }
    work_fail(work);
}

/* The object that takes the place of the one being destroyed; or NULL. */
static const Value *successor_of(const Work *work)
{
    const Change *change = work->task.change;
    if (!work->prior->deposed.len)
        return change->after;
    const Object *current = state_find(work->applier->run->state, change->text, STR(""));
    return current ? current->value : NULL;
}

static void destroy_object(void *context, const Object *recorded, bool succeeded)
{
    Work *work = context;
    const Task *task = &work->task;
    work->prior = recorded ? recorded : work->prior;
    if (!succeeded) {
        work_fail(work);
    } else if (task->change->external || !work->type) {
        forget(work);
    } else {
        work->call = (ProviderCall){
            .operation = PROVIDER_APPLY,
            .prior = task->change->before,
            .record = task->change->provider,
            .successor = successor_of(work),
            .config.span = task->decl ? task->decl->span : NO_SPAN,
        };
        work_call(work, finish_destroying);
    }
}

static bool plans_destroy_steps(const Change *change)
{
    for (size_t i = 0; i < change->step_count; i++) {
        if (change->steps[i].on_destroy)
            return true;
    }
    return false;
}

/* False after an error. */
static bool find_settings(Work *work)
{
    Applier *applier = work->applier;
    if (!work->record)
        return true;
    work->settings = recorded_settings_of(&applier->provider_scope, applier->tree,
                                          provider_at(applier->run->config, work->record->config),
                                          work->arena, &work->diags);
    return work->settings;
}

void apply_destroy(Applier *applier, NodeId node)
{
    const Run *run = applier->run;
    const Change *change = applier->schedule->tasks[node - 1].change;
    Str deposed = applier->deposed[change - applier->schedule->plan->changes];
    Work *work =
        work_new(applier, node, action_deletes(change->action) ? ACTION_DELETE : change->action,
                 change->action == ACTION_CREATE_THEN_DELETE ? deposed : change->deposed);
    if (!work->prior || (change->action == ACTION_CREATE_THEN_DELETE && !deposed.len)) {
        work_end(work, true);
        return;
    }
    if (work->action != ACTION_DELETE) {
        forget(work);
        return;
    }

    if (!find_settings(work)) {
        work_fail(work);
        return;
    }
    work->prior = engine_mark_recorded(run->arena, run->config, work->prior);
    work_report(work, EVENT_INSTANCE_STARTED, change->before);
    StepsRequest request = {.change = change,
                            .destroying = true,
                            .object = *work->prior,
                            .done = destroy_object,
                            .context = work};
    if (!plans_destroy_steps(change)) {
        destroy_object(work, NULL, true);
        return;
    }
    destroy_values_recall(&applier->step_scope.recorded, work->prior, work->arena, &request.owner);
    steps_run(run->steps, run->runner, applier->reporter, &request, run->diags);
}
