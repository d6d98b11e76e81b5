#include "engine/plan.h"

Tally plan_tally(const Plan *plan)
{
    Tally tally = {0};
    for (size_t i = 0; i < plan->change_count; i++) {
        Action action = plan->changes[i].action;
        tally.add += action_creates(action);
        tally.change += action == ACTION_UPDATE;
        tally.destroy += action_deletes(action);
    }
    return tally;
}

bool plan_is_empty(const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        if (plan->changes[i].action != ACTION_NONE || plan->changes[i].moved_from)
            return false;
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        if (plan->outputs[i].action != ACTION_NONE)
            return false;
    }
    return true;
}
