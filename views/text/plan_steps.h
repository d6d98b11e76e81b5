/* The steps of a planned change, as the plan prints them. */
#ifndef HCLRUN_VIEWS_TEXT_PLAN_STEPS_H
#define HCLRUN_VIEWS_TEXT_PLAN_STEPS_H

#include "plan/plan.h"
#include "views/text/diff.h"

#define STEP_SYMBOL "  >"

/* A step on `common_host`, which may be empty, does not name it. */
void plan_steps_show(DiffView *view, const Change *change, Str common_host);

/* The host of all the change's remote steps, if they have the same; otherwise empty. */
Str plan_steps_common_host(const Change *change);

#endif
