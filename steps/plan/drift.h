/* Whether an ensure step is listed in the plan, and why. */
#ifndef HCLRUN_STEPS_PLAN_DRIFT_H
#define HCLRUN_STEPS_PLAN_DRIFT_H

#include "steps/plan/due.h"

/* For due_judge, and a step that is not skipped. */
Verdict drift_judge(StepPlanner *planner, const PairedStep *paired);

#endif
