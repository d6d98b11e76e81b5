/* The stages of a managed resource's instance: refresh the prior object,
 * evaluate the arguments, plan an update, and plan a new object if there must be one. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"

/* Asks the provider what the arguments would make of `prior`, which is NULL for a new object. */
static bool ask_for_plan(Candidate *candidate, Arguments arguments, const Value *prior, Stage *next)
{
    const Resource *resource = candidate->decl->resource;
    candidate->call = proposal_request(&candidate->ev, resource, &arguments, prior, NULL);
    candidate->call.settings = candidate->settings;
    candidate->call.record = prior ? candidate->change.provider : NULL;
    return candidate_call(candidate, next);
}

static bool take_new_object(Candidate *candidate)
{
    if (!candidate->call.result)
        return false;
    proposal_settle(candidate->decl->resource, &candidate->call);
    plan_set_after(candidate, candidate->call.result);
    const ProviderRecord *record = candidate->call.result_record;
    if (record)
        candidate->change.new_identity = str_copy(candidate->planner->run->arena, record->identity);
    return true;
}

static bool plan_replacement(Candidate *candidate, Arguments arguments)
{
    bool overlaps = candidate->planner->dependencies[candidate->decl->order].create_before_destroy;
    candidate->change.action = overlaps ? ACTION_CREATE_THEN_DELETE : ACTION_DELETE_THEN_CREATE;
    return ask_for_plan(candidate, arguments, NULL, take_new_object);
}

static Reason reason_to_replace(Candidate *candidate)
{
    if (plan_is_asked_to_replace(candidate))
        return REASON_REQUESTED;
    if (plan_is_triggered(candidate))
        return REASON_TRIGGERED;
    return candidate->call.requires_replace_count ? REASON_CANNOT_UPDATE : REASON_NONE;
}

static void keep_forcing_attributes(Candidate *candidate)
{
    Arena *arena = candidate->planner->run->arena;
    const ProviderCall *call = &candidate->call;
    AttributePath *paths = ARENA_ARRAY(arena, AttributePath, call->requires_replace_count);
    for (size_t i = 0; i < call->requires_replace_count; i++)
        paths[i] = attribute_path_keep(arena, candidate->arena, &call->requires_replace[i]);
    candidate->change.forcing = paths;
    candidate->change.forcing_count = call->requires_replace_count;
}

/* Decides between no action, an update and a replacement. */
static bool compare_with_prior(Candidate *candidate)
{
    Change *change = &candidate->change;
    if (!candidate->call.result)
        return false;
    proposal_settle(candidate->decl->resource, &candidate->call);
    const Value *planned = candidate->call.result;

    change->reason = reason_to_replace(candidate);
    if (change->reason != REASON_NONE) {
        keep_forcing_attributes(candidate);
        return plan_replacement(candidate, candidate->call.config);
    }
    if (proposal_differs(change->before, planned)) {
        change->action = ACTION_UPDATE;
        plan_set_after(candidate, planned);
    } else {
        change->after = change->before;
    }
    return true;
}

static bool evaluate_arguments(Candidate *candidate)
{
    Change *change = &candidate->change;
    Arguments arguments;
    if (!resource_arguments_eval(&candidate->ev, candidate->decl, &arguments))
        return false;
    if (change->before && candidate->prior->tainted) {
        change->reason = REASON_TAINTED;
        return plan_replacement(candidate, arguments);
    }
    if (change->before)
        return ask_for_plan(candidate, arguments, change->before, compare_with_prior);
    change->action = ACTION_CREATE;
    return ask_for_plan(candidate, arguments, NULL, take_new_object);
}

static bool take_refreshed(Candidate *candidate)
{
    Change *change = &candidate->change;
    const Value *current = plan_refreshed(candidate);
    if (!current)
        return false;
    if (value_is_null(current))
        change->reason = REASON_VANISHED;
    else
        change->before = current;
    if (candidate->planner->options->mode != PLAN_REFRESH_ONLY)
        return evaluate_arguments(candidate);

    change->after = change->before;
    if (!change->provider)
        change->before = candidate->prior->value;
    else if (change->drifted_from)
        change->before = change->drifted_from;
    change->action = change->after ? ACTION_NONE : ACTION_FORGET;
    return true;
}

bool plan_managed(Candidate *candidate)
{
    if (candidate->prior && candidate->prior->external) {
        Diag *diag = diag_error(&candidate->diags, candidate->decl->span, "%.*s is Terraform's",
                                STR_ARG(candidate->change.text));
        diag_detail(diag, "hclrun has recorded only its steps, so it would make it a second time.");
        diag_hint(diag, "To take it over, use \"hclrun state push -adopt\".");
        return false;
    }
    if (candidate->prior)
        return plan_refresh(candidate, take_refreshed);
    return candidate->planner->options->mode == PLAN_REFRESH_ONLY || evaluate_arguments(candidate);
}
