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

static bool is_selected(const Planner *planner, const Decl *decl, const Prior *prior)
{
    return planner->options->mode != PLAN_REFRESH_ONLY &&
           !(decl && still_exists(planner, prior->object)) &&
           selection_removes(planner, decl, prior->object, prior->text);
}

static void start_removal(Planner *planner, const Prior *prior)
{
    const Object *object = prior->object;
    Candidate *candidate = candidate_new(planner, &planner->removals);
    candidate->decl = decl_at(planner->run->config, &object->address);
    candidate->prior = object;
    candidate->is_left_out = !is_selected(planner, candidate->decl, prior);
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
    plan_prefetch_removals(planner);
    planner->executor.advance = advance;
    executor_run(&planner->executor);
    candidate_queue_report(planner, &planner->removals);
}
