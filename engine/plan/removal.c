/* Recorded objects that the configuration no longer asks for, and all of them in a destroy. */
#include "engine/plan/internal.h"

static Reason removal_reason(const Planner *planner, const Decl *decl, const Address *address)
{
    const ModuleTree *tree = planner->tree;
    Str module = address_module(tree->scratch, address);
    if (planner->options->mode == PLAN_DESTROY)
        return REASON_NONE;
    if (!decl)
        return REASON_NO_BLOCK;
    if (!g_hash_table_contains(tree->by_address, &module))
        return REASON_NO_MODULE;
    if (address->key.kind == KEY_INDEX && decl->count)
        return REASON_COUNT_INDEX;
    return address->key.kind == KEY_NAME && decl->for_each ? REASON_EACH_KEY
                                                           : REASON_WRONG_REPETITION;
}

/* A destroy plans no blocks, nor does any plan those of a module instance that is gone. So this is
 * evaluated in the recorded scope. */
static uint32_t removal_parallelism(Planner *planner, const Decl *decl, const Address *address)
{
    if (!decl || !decl->resource->lifecycle.parallelism)
        return 0;
    StepOwner owner;
    recorded_scope_root(&planner->recorded_scope);
    recorded_scope_owner(&planner->recorded_scope, address, planner->tree->scratch, &owner);
    Diags dropped = {0};
    Evaluator ev = {
        .arena = planner->tree->scratch,
        .diags = &dropped,
        .host = planner->run->host,
        .scope = &owner.scope.base,
    };
    uint32_t limit;
    if (!parallelism_eval(&ev, decl->resource, true, &limit))
        limit = 1; /* It is not known yet; one at a time is within any limit. */
    diags_clear(&dropped);
    return limit;
}

static bool take_destroy_plan(Candidate *candidate)
{
    candidate->change.provider =
        provider_record_copy(candidate->planner->run->arena, candidate->call.result_record);
    return candidate->call.result;
}

static bool decide_deletion(Candidate *candidate)
{
    Change *change = &candidate->change;
    const Value *current = plan_refreshed(candidate);
    if (!current || value_is_null(current)) {
        change->reason = REASON_VANISHED;
        return current;
    }
    change->action = ACTION_DELETE;
    change->before = current;
    if (!change->provider)
        return true;

    ProviderCall *call = &candidate->call;
    *call = (ProviderCall){
        .operation = PROVIDER_PLAN,
        .type = call->type,
        .settings = call->settings,
        .config = call->config,
        .prior = current,
        .record = change->provider,
    };
    return candidate_call(candidate, take_destroy_plan);
}

/* A change with no action and no `after` drops the record without showing it in the plan. */
static bool decide_removal(Candidate *candidate)
{
    const Object *object = candidate->prior;
    if (candidate->is_left_out || object->address.is_data || object->external)
        return true;
    const Removed *removed =
        candidate->decl ? NULL
                        : removed_find(candidate->planner->run->config, &object->address, NULL);
    if (!removed || removed->destroy)
        return plan_refresh(candidate, decide_deletion);
    candidate->change.action = ACTION_FORGET;
    candidate->change.reason = REASON_NO_BLOCK;
    return true;
}

static void finish_removal(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    const Object *object = candidate->prior;
    Change *change = &candidate->change;
    if (change->action == ACTION_DELETE && !candidate->failed) {
        if (!object->deposed.len)
            change->reason = removal_reason(planner, candidate->decl, &object->address);
        change->parallelism = removal_parallelism(planner, candidate->decl, &object->address);
        plan_destruction(planner, object, change, &candidate->diags);
    }
    if (candidate->is_left_out)
        change->after = object->value; /* It is left alone, though it may still move. */
    if (!change->after || change->moved_from)
        g_array_append_val(planner->changes, *change);
}

/* Terraform's object outlives a destroy, and so must the record that its steps have run. */
static bool still_exists(const Planner *planner, const Object *record)
{
    const Snapshot *external = planner->options->external;
    const Object *object =
        record->external && external ? snapshot_find(external, &record->address) : NULL;
    return object && external_same_id(record->value, object->value);
}

static bool is_selected(const Planner *planner, const Decl *decl, const Object *object)
{
    const DestroyTargets *destroy_targets = planner->destroy_targets;
    const Address *address = &object->address;
    if (planner->options->mode == PLAN_REFRESH_ONLY || (decl && still_exists(planner, object)))
        return false;
    /* As in Terraform, what a target merely needs keeps its deposed objects. */
    if (!destroy_targets && object->deposed.len)
        return targeting_names(&planner->targeting, address);
    if (!destroy_targets)
        return targeting_takes(&planner->targeting, decl, address);
    return targeting_names(&planner->targeting, address) ||
           destroy_targets_contain(destroy_targets, planner->tree->scratch, address);
}

static void start_removal(Planner *planner, const Prior *prior)
{
    const Object *object = prior->object;
    Candidate *candidate = candidate_new(planner, &planner->removals);
    candidate->decl = decl_at(planner->run->config, &object->address);
    candidate->prior = object;
    candidate->is_left_out = !is_selected(planner, candidate->decl, object);
    candidate->change = (Change){
        .address = object->address,
        .text = prior->text,
        .deposed = object->deposed,
        .moved_from = prior->moved_from,
        .external = object->external,
        .before = object->value,
        .provider = object->provider,
    };
    candidate_start(candidate, decide_removal, finish_removal);
    arena_reset(planner->tree->scratch);
}

static bool advance(void *walk)
{
    Planner *planner = walk;
    const Priors *priors = &planner->priors;
    while (planner->next_prior < priors->count && priors->items[planner->next_prior].claimed)
        planner->next_prior++;
    if (planner->next_prior == priors->count || !candidate_may_start(planner, &planner->removals))
        return false;
    start_removal(planner, &priors->items[planner->next_prior++]);
    return true;
}

void plan_removals(Planner *planner)
{
    const PlanOptions *options = planner->options;
    if (options->mode == PLAN_DESTROY && options->target_count)
        planner->destroy_targets = destroy_targets_of(
            planner->run, &planner->targeting, planner->dependencies, &planner->priors.snapshot);
    planner->executor.advance = advance;
    executor_run(&planner->executor);
    candidate_queue_report(planner, &planner->removals);
}
