/* The stages of a data source's instance: it is read now, or else during apply. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"

static bool is_normal_plan(const Candidate *candidate)
{
    return candidate->planner->options->mode == PLAN_NORMAL;
}

static void keep_object(Candidate *candidate, const Value *object)
{
    const Arguments *config = &candidate->call.config;
    plan_set_after(candidate,
                   proposal_mark(candidate->arena, config->schema, object, config->value));
}

static bool take_answer(Candidate *candidate)
{
    const ProviderCall *call = &candidate->call;
    Change *change = &candidate->change;
    /* A check block's data source is read again after the apply, which may mend a failed read. */
    if (candidate->decl->resource->check && is_normal_plan(candidate)) {
        change->action = ACTION_READ;
        change->reason = REASON_IN_CHECK;
        keep_object(candidate, call->result ? call->result : call->proposed);
        return true;
    }
    if (!call->result)
        return false;
    keep_object(candidate, call->result);
    change->before = change->after;
    change->provider = provider_record_copy(candidate->planner->run->arena, call->result_record);
    return true;
}

bool plan_data(Candidate *candidate)
{
    const Resource *resource = candidate->decl->resource;
    Arguments arguments;
    if (!resource_arguments_eval(&candidate->ev, candidate->decl, &arguments))
        return false;
    candidate->call = (ProviderCall){
        .operation = PROVIDER_READ_DATA,
        .type = resource->descriptor,
        .settings = candidate->settings,
        .config = arguments,
        .proposed = proposal_make(&candidate->ev, resource, &arguments, NULL, NULL),
    };
    bool is_known = value_is_wholly_known(arguments.value);
    if (is_known && !candidate->block->defers_reads) {
        const Limit *limit = candidate->planner->limit;
        candidate->call.result =
            limit ? limit_answer(limit, candidate->change.text, arguments.value) : NULL;
        return candidate->call.result ? take_answer(candidate)
                                      : candidate_call(candidate, take_answer);
    }

    if (is_normal_plan(candidate)) {
        candidate->change.action = ACTION_READ;
        candidate->change.reason = is_known ? REASON_DEPENDENCY_PENDING : REASON_CONFIG_UNKNOWN;
        keep_object(candidate, candidate->call.proposed);
    }
    return true;
}
