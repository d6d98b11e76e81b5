/* A plan as people read it. Nothing here shows a sensitive value. */
#ifndef HCLRUN_VIEWS_TEXT_PLAN_H
#define HCLRUN_VIEWS_TEXT_PLAN_H

#include "plan/plan.h"

#include <stdio.h>

/* Every change, the "Plan: ..." line and the outputs; or "No changes. ...". It writes as it goes,
 * so a large plan needs no memory. */
void plan_view(FILE *out, const Plan *plan, const Config *config, bool color);

/* "will be created". NULL for ACTION_NONE. */
const char *change_fate(const Change *change);

/* What change_fate leaves unsaid, to follow "because"; or NULL. */
const char *change_reason(const Change *change);

/* "1 to add, 0 to change, 0 to destroy." */
const char *plan_summary(Arena *arena, Tally tally);

#endif
