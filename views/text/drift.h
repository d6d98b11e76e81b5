/* What the refresh has found changed in providers' objects. */
#ifndef HCLRUN_VIEWS_TEXT_DRIFT_H
#define HCLRUN_VIEWS_TEXT_DRIFT_H

#include "config/config.h"
#include "plan/plan.h"
#include "views/text/diff.h"

/* All of it in a plan that only refreshes. In another, only what the plan undoes or is made from.
 * False if that is nothing. */
bool drift_show(DiffView *view, const Plan *plan, const Config *config);

#endif
