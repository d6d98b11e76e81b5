/* The stages that create, update, read or keep one instance, record it and run its steps. */
#include "engine/apply/work.h"

#include "base/random.h"
#include "engine/destroy_values/destroy_values.h"
#include "engine/proposal.h"
#include "providers/consistency.h"
#include "state/record.h"

static Evaluator evaluator_of(Work *work)
{
    Evaluator ev = module_tree_evaluator(work->task.module, &work->scope);
    ev.arena = work->arena;
    ev.diags = &work->diags;
    return ev;
}

static bool conditions_hold(Work *work, const Conditions *conditions, const char *summary)
{
    Evaluator ev = evaluator_of(work);
    bool refresh_only = work->applier->schedule->plan->refresh_only;
    return resource_conditions_hold(&ev, conditions, refresh_only, summary);
}

static void finish_making(Work *work, const Object *recorded)
{
    const Resource *resource = work->task.decl->resource;
    const Change *change = work->task.change;
    Applier *applier = work->applier;
    work_count_success(work, work->result);

    const Value *value = steps_attach_facts(applier->run->arena, resource, work->result,
                                            recorded ? recorded->facts : NULL);
    work->scope.self =
        steps_attach(applier->run->arena, resource, value, recorded ? recorded->steps : NULL,
                     recorded ? recorded->step_count : 0, NULL, 0);
    g_hash_table_insert(applier->results, (Str *)&change->text, (Value *)work->scope.self);
    work_end(work, conditions_hold(work, &resource->lifecycle.postconditions,
                                   "Resource postcondition failed"));
}

static void creation_steps_ended(void *context, const Object *recorded, bool succeeded)
{
    if (succeeded)
        finish_making(context, recorded);
    else
        work_fail(context);
}

/* Of an instance that Terraform manages, only the id is recorded. */
static const Value *external_record(Arena *arena, const Value *value)
{
    Entry *id = ARENA_NEW(arena, Entry);
    *id = (Entry){STR("id"), value_get(value, STR("id"))};
    return value_object(arena, id, id->value != NULL);
}

static bool same_record(const Object *a, const Object *b)
{
    return a->create_before_destroy == b->create_before_destroy && object_same_needs(a, b) &&
           provider_records_equal(a->provider, b->provider) &&
           (a->value == b->value ||
            (value_identical(a->value, b->value) && value_same_marks(a->value, b->value)));
}

/* The old object stays in the state, under a key of its own, until it is destroyed. */
static void depose(Work *work)
{
    Applier *applier = work->applier;
    const Change *change = work->task.change;
    Object old = *work->prior;
    do
        old.deposed = str_printf(applier->run->arena, "%08x", (unsigned)random_up_to(UINT32_MAX));
    while (state_find(applier->run->state, change->text, old.deposed));
    state_put(applier->run->state, &old);
    applier->deposed[change - applier->schedule->plan->changes] = old.deposed;
}

/* The instance's record with `value`. Deposes the object that it takes the place of. */
static Object next_record(Work *work, const Value *value, bool is_new)
{
    const Decl *decl = work->task.decl;
    const Change *change = work->task.change;
    const Dependencies *dependencies = &work->applier->schedule->dependencies[decl->order];
    if (change->action == ACTION_CREATE_THEN_DELETE && work->prior)
        depose(work);
    Object object =
        is_new ? (Object){.address = change->address, .external = change->external} : *work->prior;
    object.value = value;
    if (change->facts || !decl->resource->uses_facts)
        object.facts = change->facts;
    object.provider = work->record;
    object.needs = dependencies->needs;
    object.need_count = dependencies->need_count;
    object.create_before_destroy =
        decl->kind == DECL_RESOURCE && dependencies->create_before_destroy;
    return object;
}

/* A refresh does not apply the configuration to the instance, nor does a move that -target may have
 * left at that. A replacement may still be to come, and needs the old values. */
static const Value *destroy_values_for(Work *work, const Object *object)
{
    const Plan *plan = work->applier->schedule->plan;
    const Change *change = work->task.change;
    if (plan->refresh_only ||
        (plan_is_partial(plan) && change->moved_from && change->action == ACTION_NONE))
        return object->destroy_values;
    ModuleScope scope = work->scope;
    scope.self = object->value;
    const Value *values = destroy_values_record(work->task.module, work->task.decl, &scope,
                                                work->arena, object->destroy_values);
    Applier *applier = work->applier;
    if (values && !value_is_null(values))
        ARENA_APPEND(applier->run->arena, applier->found_values, applier->found_value_count,
                     ((FoundValues){.task = work->task, .values = values}));
    return values;
}

void apply_reread_files(Applier *applier)
{
    State *state = applier->run->state;
    Arena *scratch = applier->tree->scratch;

    for (size_t i = 0; i < applier->found_value_count; i++) {
        const FoundValues *found = &applier->found_values[i];
        const Task *task = &found->task;
        const Object *object = state_find(state, task->change->text, STR(""));
        if (!object || !object->destroy_values ||
            !value_identical(object->destroy_values, found->values))
            continue;
        ModuleScope scope =
            module_tree_block_scope(scratch, task->module, task->decl, object->address.key);
        scope.self = object->value;
        Object renewed = *object;
        renewed.destroy_values =
            destroy_values_reread(task->module, task->decl, &scope, scratch, found->values);
        if (renewed.destroy_values != found->values)
            state_put(state, &renewed);
        arena_reset(scratch);
    }
}

static void record_and_provision(Work *work)
{
    Applier *applier = work->applier;
    const Run *run = applier->run;
    const Decl *decl = work->task.decl;
    const Change *change = work->task.change;
    const Value *value =
        change->external ? external_record(run->arena, work->result) : work->result;
    bool is_new = work->action == ACTION_CREATE || !work->prior ||
                  (change->external && !value_identical(value, work->prior->value));

    /* An external instance is recorded only once a step runs on it: its record says that it has had
     * its steps. */
    if (change->external && is_new && !change->step_count && !change->rechecks_after.len &&
        !decl->resource->uses_facts) {
        finish_making(work, NULL);
        return;
    }
    Object object = next_record(work, value, is_new);
    bool has_steps =
        decl->resource->provisioner_count || object.step_count || decl->resource->uses_facts;
    if (is_new ? !has_steps : !same_record(&object, work->prior))
        state_put(run->state, &object);
    if (!has_steps) {
        if (work->announced && work->type && work->type->has_effect && !apply_commit(applier))
            work_fail(work);
        else
            finish_making(work, NULL);
        return;
    }
    StepOwner owner = {
        .decl = decl,
        .resource = decl->resource,
        .in_prov = decl->in_prov,
        .scope = work->scope,
        .facts = change->facts,
        .cache = evaluator_of(work).cache,
    };
    StepsRequest request = {
        .owner = owner,
        .change = change,
        .object = object,
        .is_new = is_new,
        .destroy_values = destroy_values_for(work, &object),
        .done = creation_steps_ended,
        .context = work,
    };
    steps_run(run->steps, run->runner, applier->reporter, &request, run->diags);
}

/* The provider failed, but the object exists. A new one is tainted, so the next plan replaces it.
 */
static void record_half_made(Work *work)
{
    bool is_new = work->action == ACTION_CREATE || !work->prior;
    Object object = next_record(work, work->result, is_new);
    object.tainted = is_new;
    state_put(work->applier->run->state, &object);
    apply_commit(work->applier);
    work_fail(work);
}

static void keep_result(Work *work)
{
    const ProviderCall *call = &work->call;
    const Value *marked =
        proposal_mark(work->arena, &work->type->schema, call->result, call->proposed);
    work->result =
        value_keep_like(work->applier->run->arena, work->arena, marked, work->task.change->after);
    work->record = provider_record_copy(work->applier->run->arena, call->result_record);
    steps_note_writes(work->applier->run->steps, work->task.decl, work->task.change);
    if (call->operation == PROVIDER_APPLY && work->diags.error_count)
        record_half_made(work);
    else
        record_and_provision(work);
}

/* The user has approved the first plan, so the second may only fill in what that left unknown. */
static bool keeps_to_plan(Work *work)
{
    const ProviderCall *call = &work->call;
    const char *fault = value_breaks_plan(work->arena, work->task.change->after, call->result);
    if (!fault && call->requires_replace_count)
        fault = str_printf(work->arena, "The value of %s now forces a replacement.",
                           attribute_path_text(work->arena, call->requires_replace).ptr)
                    .ptr;
    if (!fault)
        return true;
    Diag *diag = diag_error(&work->diags, work->task.decl->span,
                            "The final plan is inconsistent with the approved one");
    diag_detail(diag,
                "%s Either something that it is made from, such as a file, has changed since, "
                "or the provider is at fault.",
                fault);
    diag_hint(diag, "Plan again.");
    return false;
}

static void apply_final_plan(Work *work)
{
    /* The run may have been interrupted while a slow provider planned. */
    if (work->applier->executor.stopping) {
        work_fail(work);
        return;
    }
    proposal_settle(work->task.decl->resource, &work->call);
    const ProviderCall plan = work->call;
    if (work->type->installed && !keeps_to_plan(work)) {
        work_fail(work);
        return;
    }
    work_report(work, EVENT_INSTANCE_STARTED, plan.prior);
    /* If only what is sensitive has changed, the provider has nothing to do. */
    if (work->type->installed && plan.prior && value_identical(plan.prior, plan.result)) {
        work->call.proposed = plan.result;
        work->call.result_record = work->record;
        keep_result(work);
        return;
    }
    work->call = (ProviderCall){
        .operation = PROVIDER_APPLY,
        .prior = plan.prior,
        .proposed = plan.result,
        .record = plan.result_record,
        .config = plan.config,
    };
    work_call(work, keep_result);
}

/* Evaluates the arguments again, now that what they refer to is known. */
static bool final_arguments(Work *work, Evaluator *ev, Arguments *arguments)
{
    const Decl *decl = work->task.decl;
    if (!resource_arguments_eval(ev, decl, arguments))
        return false;
    const Decl *provider = decl->resource->provider;
    work->settings = provider_settings_in(work->arena, work->applier->tree, provider);
    bool has_settings =
        !provider || (work->settings && value_is_wholly_known(work->settings->arguments.value));
    if (!has_settings || !value_is_wholly_known(arguments->value)) {
        Diag *diag = diag_error(ev->diags, (has_settings ? decl : provider)->span,
                                "An argument is still unknown");
        diag_detail(diag, "It rests on an instance that this plan does not have.");
        diag_hint(diag, "Plan again%s.",
                  plan_is_partial(work->applier->schedule->plan)
                      ? ", with that instance among the targets"
                      : "");
        return false;
    }
    return true;
}

/* As in Terraform, the provider plans the change once more, with every argument known. */
static void plan_again(Work *work)
{
    const Decl *decl = work->task.decl;
    const Change *change = work->task.change;
    const Value *prior = work->action == ACTION_UPDATE ? change->before : NULL;
    Evaluator ev = evaluator_of(work);
    Arguments arguments;
    if (!final_arguments(work, &ev, &arguments)) {
        work_fail(work);
        return;
    }
    work->call = proposal_request(&ev, decl->resource, &arguments, prior, change->after);
    work->call.record = prior ? change->provider : NULL;
    if (!work->call.proposed) {
        work_fail(work);
    } else if (work->action == ACTION_READ) {
        work->call.operation = PROVIDER_READ_DATA;
        work_report(work, EVENT_INSTANCE_STARTED, NULL);
        work_call(work, keep_result);
    } else {
        work_call(work, apply_final_plan);
    }
}

void apply_make(Applier *applier, NodeId node)
{
    const Change *change = applier->schedule->tasks[node - 1].change;
    Work *work = work_new(applier, node,
                          action_creates(change->action) ? ACTION_CREATE : change->action, STR(""));
    const Decl *decl = work->task.decl;
    work->scope =
        module_tree_block_scope(work->arena, work->task.module, decl, change->address.key);
    if (!conditions_hold(work, &decl->resource->lifecycle.preconditions,
                         "Resource precondition failed")) {
        work_fail(work);
    } else if (change->action != ACTION_NONE && change->reason != REASON_STEPS) {
        plan_again(work);
    } else {
        if (change->action != ACTION_NONE)
            work_report(work, EVENT_INSTANCE_STARTED, change->before);
        work->result = change->after;
        record_and_provision(work);
    }
}
