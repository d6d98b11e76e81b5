/* A plan as people read it. Nothing here shows a sensitive value. */
#ifndef HCLRUN_CLI_PLAN_VIEW_H
#define HCLRUN_CLI_PLAN_VIEW_H

#include "engine/plan.h"

#include <stdio.h>

/* Every change, the "Plan: ..." line and the outputs; or "No changes. ...". It writes as it goes,
 * so a large plan needs no memory. */
void plan_view(FILE *out, const Plan *plan, bool color);

#endif
