/* The stages of a managed resource's instance: refresh the prior object,
 * evaluate the arguments, plan an update, and plan a new object if there must be one. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"

bool plan_refresh(Candidate *candidate, Stage *next)
{
    const Planner *planner = candidate->planner;
    const Object *prior = candidate->prior;
    const Decl *decl = candidate->decl;
    candidate->call = (ProviderCall){
        .operation = PROVIDER_READ,
        .type = decl ? decl->resource->descriptor
                     : catalog_find(planner->run->config->catalog, prior->address.type, false),
        .config.span = decl ? decl->span : NO_SPAN,
        .prior = prior->value,
    };
    if (candidate->call.type && planner->options->refresh)
        return candidate_call(candidate, next);
    candidate->call.result = prior->value;
    return next(candidate);
}

const Value *plan_refreshed(Candidate *candidate)
{
    const ProviderCall *call = &candidate->call;
    const Value *value = call->result;
    if (value && call->type && !value_is_null(value))
        value = proposal_mark(candidate->arena, &call->type->schema, value, call->prior);
    return value ? value_keep(candidate->planner->run->arena, candidate->arena, value) : NULL;
}

/* Asks the provider what the arguments would make of `prior`, which is NULL for a new object. */
static bool ask_for_plan(Candidate *candidate, Arguments arguments, const Value *prior, Stage *next)
{
    const Resource *resource = candidate->decl->resource;
    candidate->call = (ProviderCall){
        .operation = PROVIDER_PLAN,
        .type = resource->descriptor,
        .config = arguments,
        .prior = prior,
        .proposed = proposal_make(&candidate->ev, resource, &arguments, prior, NULL),
    };
    return candidate_call(candidate, next);
}

static bool take_new_object(Candidate *candidate)
{
    if (!candidate->call.result)
        return false;
    plan_set_after(candidate, candidate->call.result);
    return true;
}

static Reason reason_to_replace(Candidate *candidate)
{
    if (candidate->prior->tainted)
        return REASON_TAINTED;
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
    const Value *planned = candidate->call.result;
    if (!planned)
        return false;

    change->reason = reason_to_replace(candidate);
    if (change->reason != REASON_NONE) {
        if (change->reason != REASON_TAINTED)
            keep_forcing_attributes(candidate);
        bool overlaps =
            candidate->planner->dependencies[candidate->decl->order].create_before_destroy;
        change->action = overlaps ? ACTION_CREATE_THEN_DELETE : ACTION_DELETE_THEN_CREATE;
        return ask_for_plan(candidate, candidate->call.config, NULL, take_new_object);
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
    change->before = candidate->prior->value;
    change->action = change->after ? ACTION_NONE : ACTION_FORGET;
    return true;
}

bool plan_managed(Candidate *candidate)
{
    if (candidate->prior)
        return plan_refresh(candidate, take_refreshed);
    return candidate->planner->options->mode == PLAN_REFRESH_ONLY || evaluate_arguments(candidate);
}
