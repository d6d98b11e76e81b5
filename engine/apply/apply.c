/* Takes the tasks of a plan as they become ready, within the limits on parallelism. */
#include "engine/apply/internal.h"

#include "engine/targeting.h"
#include "steps/fleet/hosts.h"

#include "engine/ephemeral.h"

static const Task *task_at(const Applier *applier, NodeId node)
{
    return &applier->schedule->tasks[node - 1];
}

static void stop(Applier *applier)
{
    applier->executor.stopping = true;
    steps_stop(applier->run->steps);
}

bool apply_commit(Applier *applier)
{
    bool committed = state_commit(applier->run->state, applier->run->diags);
    if (!committed)
        stop(applier);
    return committed;
}

static void end_task(Applier *applier, NodeId node, bool succeeded)
{
    if (succeeded)
        graph_finish(applier->schedule->graph, node);
    turns_task_ended(applier->turns, node, succeeded);
}

void apply_task_ended(Applier *applier, NodeId node, bool succeeded)
{
    const Task *task = task_at(applier, node);
    applier->executor.running--;
    login_demand_drop(applier->logins, task->change, task->kind == TASK_DESTROY);
    end_task(applier, node, succeeded);
}

static void start_instance(Applier *applier, NodeId node)
{
    if (!turns_start(applier->turns, node))
        return;
    applier->executor.running++;
    (task_at(applier, node)->kind == TASK_MAKE ? apply_make : apply_destroy)(applier, node);
}

/* An instance that the plan leaves out is as the state has it. */
static const Value *instance_value(const Applier *applier, const Task *task, InstanceKey key)
{
    const Run *run = applier->run;
    Address address = module_tree_address(task->module, task->decl, key);
    Str text = address_text(applier->tree->scratch, &address);
    const Value *result = g_hash_table_lookup(applier->results, &text);
    return result ? result
                  : targeting_recorded_value(run->arena, task->decl, &address,
                                             state_find(run->state, text, STR("")),
                                             &applier->schedule->plan->external, 0);
}

static void gather_instances(const Applier *applier, const Task *task)
{
    const Expansion *expansion = &module_tree_slot(task->module, task->decl)->expansion;
    const Value **values = ARENA_ARRAY(applier->run->arena, const Value *, expansion->count);
    for (size_t i = 0; i < expansion->count; i++)
        values[i] = instance_value(applier, task, expansion_key(expansion, i));
    module_tree_set_resource(task->module, task->decl, values);
}

static void prefetch_hosts(const Applier *applier, const Task *task)
{
    Steps *steps = applier->run->steps;
    Arena *scratch = applier->tree->scratch;
    if (task->kind != TASK_MAKE || !steps_should_prefetch(steps, task->decl->resource))
        return;
    StepOwner owner = {
        .resource = task->decl->resource,
        .in_prov = task->decl->in_prov,
        .scope =
            module_tree_block_scope(scratch, task->module, task->decl, task->change->address.key),
    };
    steps_prefetch(steps, scratch, &owner, task->change->after);
}

static void queue_instance(Applier *applier, NodeId node)
{
    const Task *task = task_at(applier, node);
    prefetch_hosts(applier, task);
    /* An unchanged instance does not count against -parallelism. */
    if (task->change->action == ACTION_NONE)
        start_instance(applier, node);
    else if (task->decl && task->decl->resource->check)
        queue_push(applier->run->arena, &applier->checks, node);
    else
        turns_request(applier->turns, node);
}

/* Does a task that needs no waiting, or queues one that may. */
static void perform(Applier *applier, NodeId node)
{
    const Task *task = task_at(applier, node);
    bool succeeded = true;
    switch (task->kind) {
    case TASK_WAIT:
        break;
    case TASK_EVALUATE:
        succeeded = module_tree_evaluate(task->module, task->decl);
        break;
    case TASK_PUBLISH:
        module_tree_publish_outputs(task->module, task->decl);
        break;
    case TASK_EXPAND:
        succeeded = module_tree_expand(task->module, task->decl);
        break;
    case TASK_GATHER:
        gather_instances(applier, task);
        break;
    case TASK_MAKE:
    case TASK_DESTROY:
        queue_instance(applier, node);
        return;
    }
    end_task(applier, node, succeeded);
}

/* The instance to start next, or 0. */
static NodeId next_instance(Applier *applier)
{
    if (!executor_has_room(&applier->executor))
        return 0;
    turns_advance(applier->turns);
    if (applier->executor.running == 0 && applier->waiting.count == 0)
        turns_unblock(applier->turns);
    if (applier->executor.running == 0 && applier->waiting.count == 0) {
        applier->waiting = applier->checks;
        applier->checks = (NodeQueue){0};
    }
    return queue_pop(&applier->waiting);
}

/* Takes one task forward. False if nothing can be done without waiting. */
static bool advance(void *walk)
{
    Applier *applier = walk;
    NodeId node = graph_take_ready(applier->schedule->graph);
    if (node)
        perform(applier, node);
    else if ((node = next_instance(applier)))
        start_instance(applier, node);
    arena_reset(applier->tree->scratch);
    return node != 0;
}

static void report(const Applier *applier, EventKind kind)
{
    applier->reporter->report(applier->reporter, &(Event){.kind = kind});
}

static void on_interrupt(void *walk)
{
    Applier *applier = walk;
    diag_detail(diag_error(applier->run->diags, NO_SPAN, "The run was interrupted"),
                "What had finished is recorded; the next apply does the rest.");
    report(applier, EVENT_INTERRUPTED);
    stop(applier);
}

static void on_tick(void *walk)
{
    Applier *applier = walk;
    ephemeral_renew(applier->tree);
    ephemeral_renew(applier->step_scope.recorded.tree);
    ephemeral_renew(applier->provider_scope.recorded.tree);
    report(applier, EVENT_TICK);
    login_demand_end_idle(applier->logins, applier->run->runner);
}

/* Every moved object is removed before any is put back, since one may move to where another was. */
static void apply_moves(const Run *run, const Plan *plan)
{
    g_autoptr(GArray) moved = g_array_new(FALSE, FALSE, sizeof(Object));
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        const Object *old =
            change->moved_from
                ? state_find(run->state, address_text(run->arena, change->moved_from),
                             change->deposed)
                : NULL;
        if (!old)
            continue;
        Object object = *old;
        object.address = change->address;
        if (!object.external && change->before) {
            object.value = change->before;
            object.provider = change->provider;
        }
        g_array_append_val(moved, object);
        state_remove(run->state, old);
    }
    for (guint i = 0; i < moved->len; i++)
        state_put(run->state, &g_array_index(moved, Object, i));
}

static void apply_imports(const Run *run, const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (change->import_id.len)
            state_put(run->state, &(Object){.address = change->address,
                                            .value = change->before,
                                            .provider = change->provider,
                                            .steps_adopted = true});
    }
}

/* An output that could not be evaluated keeps its recorded value. */
static void record_outputs(const Applier *applier, const Plan *plan)
{
    const Run *run = applier->run;
    const Value *recorded = state_outputs(run->state);
    Entry *entries = NULL;
    size_t count = 0;
    GHashTable *replaced = str_table_new(run->arena);
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *change = &plan->outputs[i];
        const Decl *decl = module_find(run->config->root, DECL_OUTPUT, STR(""), change->name);
        const Value *value =
            decl && change->after ? module_tree_slot(applier->tree->root, decl)->value : NULL;
        if (change->after && (!value || !value_is_wholly_known(value)))
            continue;
        g_hash_table_add(replaced, (Str *)&change->name);
        if (value && !value_is_null(value))
            ARENA_APPEND(run->arena, entries, count, ((Entry){change->name, value}));
    }
    for (uint32_t i = 0; i < recorded->length; i++) {
        if (!g_hash_table_contains(replaced, &recorded->keys[i]))
            ARENA_APPEND(run->arena, entries, count,
                         ((Entry){recorded->keys[i], recorded->items[i]}));
    }
    const Value *outputs = value_object(run->arena, entries, count);
    if (!value_identical(outputs, recorded) || !value_same_marks(outputs, recorded))
        state_set_outputs(run->state, outputs);
}

bool apply_plan(const Run *run, const Plan *plan, Reporter *reporter, Tally *done)
{
    size_t errors = run->diags->error_count;
    run->host->phase = PHASE_APPLY;
    run->host->plan_time = plan->time;
    steps_begin_apply(run->steps, plan);
    apply_moves(run, plan);
    /* Destroy steps refer to the state as the plan saw it, even to objects destroyed since. */
    const Snapshot *before =
        plan_tally(plan).destroy ? state_snapshot(run->state, run->arena) : NULL;
    apply_imports(run, plan);

    RecordedScope recorded = {
        .run = run, .inputs = plan->inputs, .records = before, .external = &plan->external};
    Applier applier = {
        .run = run,
        .reporter = reporter,
        .executor =
            {
                .run = run,
                .walk = &applier,
                .advance = advance,
                .on_interrupt = on_interrupt,
                .on_tick = on_tick,
            },
        .tree = module_tree_new(run, plan->inputs, run->diags),
        .step_scope = fresh_scope(recorded, FOR_DESTROY_STEPS),
        .provider_scope = fresh_scope(recorded, FOR_PROVIDERS),
        .results = str_table_new(run->arena),
        .deposed = ARENA_ARRAY(run->arena, Str, plan->change_count),
        .logins = login_demand_new(run->arena, plan),
    };
    applier.tree->keys_may_be_unknown = applier.tree->opens_ephemeral = true;
    applier.schedule = schedule_new(applier.tree, plan);
    applier.turns = turns_new(applier.schedule, &applier.waiting);
    executor_run(&applier.executor);
    if (!applier.executor.interrupted)
        turns_report(applier.turns, run->diags);

    if (!plan_is_empty(plan))
        apply_reread_files(&applier);
    record_outputs(&applier, plan);
    state_establish(run->state);
    bool committed = apply_commit(&applier);
    fresh_scope_close(&applier.step_scope);
    fresh_scope_close(&applier.provider_scope);
    ephemeral_close_all(applier.tree);
    *done = applier.done;
    done->import = plan_tally(plan).import;
    if (run->diags->error_count == errors && !graph_is_finished(applier.schedule->graph))
        diag_error(run->diags, NO_SPAN, "The plan was not carried out in full");
    return committed && run->diags->error_count == errors;
}
