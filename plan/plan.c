#include "plan/plan.h"

const char *const check_status_names[] = {
    [CHECK_PASS] = "pass",
    [CHECK_UNKNOWN] = "unknown",
    [CHECK_FAIL] = "fail",
    [CHECK_ERROR] = "error",
};

Tally plan_tally(const Plan *plan)
{
    Tally tally = {0};
    for (size_t i = 0; i < plan->change_count; i++) {
        Action action = plan->changes[i].action;
        tally.add += action_creates(action);
        tally.change += action == ACTION_UPDATE;
        tally.destroy += action_deletes(action);
        tally.import += plan->changes[i].import_id.len > 0;
    }
    return tally;
}

const Value *change_found(const Plan *plan, const Change *change)
{
    if (change->reason == REASON_VANISHED)
        return NULL;
    if (change->address.is_data && !plan->destroy)
        return change->after && value_is_wholly_known(change->after) ? change->after : NULL;
    return plan->refresh_only ? change->after : change->before;
}

bool plan_is_empty(const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        if (change_does_something(&plan->changes[i]))
            return false;
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        if (plan->outputs[i].action != ACTION_NONE)
            return false;
    }
    return true;
}
