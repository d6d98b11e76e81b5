/* The start and the finish of planning one instance of the configuration, whatever its kind. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"

static bool conditions_hold(Candidate *candidate, const Conditions *conditions, const char *summary)
{
    bool refresh_only = candidate->planner->options->mode == PLAN_REFRESH_ONLY;
    return resource_conditions_hold(&candidate->ev, conditions, refresh_only, summary);
}

bool plan_action(Candidate *candidate)
{
    const Resource *resource = candidate->decl->resource;
    if (!conditions_hold(candidate, &resource->lifecycle.preconditions,
                         "Resource precondition failed"))
        return false;
    if (resource->external)
        return plan_external(candidate);
    return candidate->decl->kind == DECL_DATA ? plan_data(candidate) : plan_managed(candidate);
}

void plan_set_after(Candidate *candidate, const Value *value)
{
    candidate->change.after = value_keep_like(candidate->planner->run->arena, candidate->arena,
                                              value, candidate->block->model);
}

static StepOwner step_owner(const Candidate *candidate)
{
    const Decl *decl = candidate->decl;
    return (StepOwner){
        .decl = decl,
        .resource = decl->resource,
        .in_prov = decl->in_prov,
        .scope = candidate->scope,
        .cache = candidate->ev.cache,
        .facts = candidate->change.facts,
        .look = candidate->seen,
        .refreshes = candidate->planner->options->refresh,
        .follows_changes = candidate->planner->progress[decl->order].pending_upstream,
    };
}

static bool look_at_hosts(Candidate *candidate)
{
    const Planner *planner = candidate->planner;
    const Change *change = &candidate->change;
    if (candidate->is_left_out || !change->after || !planner->options->refresh ||
        planner->options->mode != PLAN_NORMAL)
        return false;

    LookRequest request = {
        .owner = step_owner(candidate),
        .value = change->after,
        .prior = action_creates(change->action) ? NULL : candidate->prior,
        .arena = candidate->arena,
        .runner = planner->run->runner,
        .done = candidate_resume,
        .context = candidate,
    };
    candidate->seen = steps_look(planner->run->steps, &request);
    return candidate->seen != NULL;
}

/* A host that has just been silent is not waited for again. */
static bool look_after_facts(Candidate *candidate)
{
    const Object *prior = candidate->prior;
    Change *change = &candidate->change;
    candidate->failed = candidate->diags.error_count > 0;
    if (prior && prior->facts && change->facts && value_identical(prior->facts, change->facts))
        change->facts = prior->facts;
    return change->facts && look_at_hosts(candidate);
}

/* Where a provider is about to make the machine, whatever answers now is another. */
static bool read_facts(Candidate *candidate)
{
    const Planner *planner = candidate->planner;
    const ResourceType *type = candidate->decl->resource->descriptor;
    Change *change = &candidate->change;
    const Object *prior = action_creates(change->action) ? NULL : candidate->prior;
    const Value **mocks = planner->run->mock_facts;
    const Value *mock = mocks ? mocks[candidate->decl->order] : NULL;
    if (mock) {
        change->facts = !value_is_known(mock) && prior && prior->facts ? prior->facts : mock;
        return false;
    }
    if (!planner->options->refresh)
        change->facts = prior ? prior->facts : NULL;
    if (candidate->is_left_out || !planner->options->refresh || !change->after ||
        (action_creates(change->action) && type && type->has_effect))
        return false;

    FactsRequest request = {
        .owner = step_owner(candidate),
        .change = change,
        .prior = prior,
        .arena = candidate->arena,
        .runner = planner->run->runner,
        .diags = &candidate->diags,
        .done = candidate_resume,
        .context = candidate,
    };
    if (!steps_read_facts(planner->run->steps, &request)) {
        candidate->failed = candidate->diags.error_count > 0;
        return false;
    }
    candidate->look = look_after_facts;
    return true;
}

/* Adds the steps that are due. If only they are, the action becomes an update. */
static bool plan_steps(Candidate *candidate)
{
    const Decl *decl = candidate->decl;
    const Run *run = candidate->planner->run;
    Change *change = &candidate->change;
    if (candidate->planner->options->mode == PLAN_REFRESH_ONLY)
        return true;
    if (action_replaces(change->action) &&
        !plan_destruction(candidate->planner, candidate->prior, change, &candidate->diags))
        return false;
    if (decl->resource->provisioner_count == 0 && !decl->resource->uses_facts)
        return true;

    const Object *prior = action_creates(change->action) ? NULL : candidate->prior;
    StepOwner owner = step_owner(candidate);
    if (!steps_plan(run->steps, &owner, &prior, change, &candidate->diags))
        return false;
    if (prior)
        candidate->prior = prior;
    if (change->action == ACTION_NONE && (change->step_count || change->rechecks_after.len ||
                                          (decl->resource->uses_facts && !change->facts))) {
        change->action = ACTION_UPDATE;
        change->reason = REASON_STEPS;
    }
    return true;
}

/* With its steps' captures, as other blocks will see it. */
static const Value *visible_value(const Candidate *candidate, const Value *value)
{
    const Change *change = &candidate->change;
    const Object *prior = action_creates(change->action) ? NULL : candidate->prior;
    Arena *arena = candidate->planner->run->arena;
    const Resource *resource = candidate->decl->resource;
    return steps_attach(arena, resource, steps_attach_facts(arena, resource, value, change->facts),
                        prior ? prior->steps : NULL, prior ? prior->step_count : 0, change->steps,
                        change->step_count);
}

static const Value *unknown_value(const Candidate *candidate)
{
    return value_unknown(candidate->planner->run->arena, &type_dynamic);
}

/* Returns the instance's value, or NULL after an error. */
static const Value *check_steps_and_postconditions(Candidate *candidate)
{
    if (candidate->failed || !plan_steps(candidate))
        return NULL;
    if (!candidate->change.after)
        return unknown_value(candidate);
    candidate->scope.self = visible_value(candidate, candidate->change.after);
    const Conditions *conditions = &candidate->decl->resource->lifecycle.postconditions;
    return conditions_hold(candidate, conditions, "Resource postcondition failed")
               ? candidate->scope.self
               : NULL;
}

static void add_change(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    const Decl *decl = candidate->decl;
    const Change *change = &candidate->change;
    Slot *slot = module_tree_slot(candidate->block->module, decl);
    slot->pending = slot->pending || change->action != ACTION_NONE;
    slot->altered = slot->altered || change_alters(change);
    if (decl->kind == DECL_RESOURCE)
        steps_note_writes(planner->run->steps, decl, change);
    g_array_index(planner->changes, Change, slot->first_change + slot->change_count++) = *change;
}

static const Value *finish_planned(Candidate *candidate)
{
    const Change *change = &candidate->change;
    const Value *value = check_steps_and_postconditions(candidate);
    /* A data source within a check block may fail: that is only a warning. */
    if (candidate->decl->resource->check) {
        diags_soften(&candidate->diags);
        value = value ? value : unknown_value(candidate);
    }
    if (!value)
        return NULL;
    candidate->scope.self = value;
    plan_note_checks(candidate->planner, candidate->decl, &change->address, &candidate->scope);
    if (change->before || change->after)
        add_change(candidate);
    candidate->block->model = change->after;
    return value;
}

static const Value *recorded_value(const Candidate *candidate)
{
    const Planner *planner = candidate->planner;
    return targeting_recorded_value(planner->run->arena, candidate->decl,
                                    &candidate->change.address, candidate->prior,
                                    planner->options->external, 0);
}

static void finish(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    if (planner->is_limit_walk)
        limit_judge(candidate);
    const Value *value =
        candidate->is_left_out ? recorded_value(candidate) : finish_planned(candidate);
    if (candidate->is_left_out && !value_is_wholly_known(value))
        module_tree_slot(candidate->block->module, candidate->decl)->has_unmade = true;
    if (planner->is_limit_walk)
        value = limit_note(candidate, value);
    plan_instance_finished(planner, candidate->block, value);
}

static bool find_prior(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    Change *change = &candidate->change;
    Prior *prior = g_hash_table_lookup(planner->priors.current, &change->text);
    if (prior) {
        candidate->prior = prior->object;
        change->moved_from = prior->moved_from;
    }
    candidate->is_left_out = !selection_takes(planner, candidate->decl, change);
    if (prior && !candidate->is_left_out)
        prior->claimed = true;
    if (candidate->decl->resource->import_count)
        return plan_import(candidate);
    return candidate->is_left_out || plan_action(candidate);
}

void plan_start_instance(Planner *planner, PlannedBlock *block)
{
    const Decl *decl = block->decl;
    InstanceKey key =
        expansion_key(&module_tree_slot(block->module, decl)->expansion, block->started++);
    Candidate *candidate = candidate_new(planner, &planner->progress[decl->order].queue);
    candidate->decl = decl;
    candidate->block = block;
    candidate->look = decl->resource->uses_facts         ? read_facts
                      : decl->resource->has_ensure_steps ? look_at_hosts
                                                         : NULL;
    candidate->scope = module_tree_block_scope(candidate->arena, block->module, decl, key);
    candidate->ev = module_tree_evaluator(block->module, &candidate->scope);
    candidate->ev.arena = candidate->arena;
    candidate->ev.diags = &candidate->diags;

    Change *change = &candidate->change;
    change->address = module_tree_address(block->module, decl, key);
    change->text = address_text(planner->run->arena, &change->address);
    candidate->settings =
        provider_settings_in(candidate->arena, planner->tree, decl->resource->provider);
    candidate_start(candidate, find_prior, finish);
}
