/* Recorded objects that the configuration no longer asks for, and all of them in a destroy. */
#include "engine/plan/internal.h"

#include "engine/plan/destroy_targets.h"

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
    Evaluator ev = {planner->tree->scratch, &dropped, planner->run->host, &owner.scope.base};
    uint32_t limit;
    if (!parallelism_eval(&ev, decl->resource, true, &limit))
        limit = 1; /* It is not known yet; one at a time is within any limit. */
    diags_clear(&dropped);
    return limit;
}

/* A change with no action and no `after` drops the record without showing it in the plan. */
static void decide_removal(Planner *planner, const Decl *decl, const Object *object, Change *change)
{
    if (object->address.is_data || object->external)
        return;
    const Removed *removed =
        decl ? NULL : removed_find(planner->run->config, &object->address, NULL);
    if (removed && !removed->destroy) {
        change->action = ACTION_FORGET;
        change->reason = REASON_NO_BLOCK;
        return;
    }
    const Value *current = plan_refresh(planner, object, decl ? decl->span : NO_SPAN);
    if (!current || value_is_null(current)) {
        change->reason = REASON_VANISHED;
        return;
    }
    change->action = ACTION_DELETE;
    change->before = current;
    change->reason =
        object->deposed.len ? REASON_NONE : removal_reason(planner, decl, &object->address);
    change->parallelism = removal_parallelism(planner, decl, &object->address);
    plan_destruction(planner, object, change);
}

/* Terraform's object outlives a destroy, and so must the record that its steps have run. */
static bool still_exists(const Planner *planner, const Object *record)
{
    const Snapshot *external = planner->options->external;
    const Object *object =
        record->external && external ? snapshot_find(external, &record->address) : NULL;
    return object && external_same_id(record->value, object->value);
}

/* `destroy_targets` is set in a destroy with targets. */
static bool is_selected(const Planner *planner, const DestroyTargets *destroy_targets,
                        const Decl *decl, const Object *object)
{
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

void plan_removals(Planner *planner)
{
    const Run *run = planner->run;
    const PlanOptions *options = planner->options;
    const DestroyTargets *destroy_targets =
        options->mode == PLAN_DESTROY && options->target_count
            ? destroy_targets_of(run, &planner->targeting, planner->dependencies,
                                 &planner->priors.snapshot)
            : NULL;

    for (size_t i = 0; i < planner->priors.count; i++) {
        const Prior *prior = &planner->priors.items[i];
        const Object *object = prior->object;
        if (prior->claimed)
            continue;
        const Decl *decl = decl_at(run->config, &object->address);
        Change change = {object->address,
                         prior->text,
                         object->deposed,
                         prior->moved_from,
                         .external = object->external,
                         .before = object->value};
        size_t first_diag = run->diags->count;
        if (is_selected(planner, destroy_targets, decl, object))
            decide_removal(planner, decl, object, &change);
        else
            change.after = object->value; /* It is left alone, though it may still move. */
        if (!change.after || change.moved_from)
            g_array_append_val(planner->changes, change);
        diags_set_address(run->diags, first_diag, change.text);
        arena_reset(planner->tree->scratch);
    }
}
