/* Ends an apply's logins as soon as no step that is still to run needs them. */
#ifndef HCLRUN_STEPS_FLEET_LOGINS_H
#define HCLRUN_STEPS_FLEET_LOGINS_H

#include "plan/plan.h"
#include "runner/runner.h"

typedef struct LoginDemand LoginDemand;

/* Lives in `arena`, and starts with all the steps of `plan`. */
LoginDemand *login_demand_new(Arena *arena, const Plan *plan);

/* Takes off the creation or the destroy steps of `change`. */
void login_demand_drop(LoginDemand *demand, const Change *change, bool on_destroy);

/* Call it often. */
void login_demand_end_idle(LoginDemand *demand, Runner *runner);

#endif
