/* What goes into an instance that is in the plan. Both need Explanation.root. */
#ifndef HCLRUN_VIEWS_EXPLAIN_ARGUMENTS_H
#define HCLRUN_VIEWS_EXPLAIN_ARGUMENTS_H

#include "views/explain/explanation.h"

/* The steps of each argument that is computed and is new or changed; with `all`, of each. */
void explain_arguments(Explanation *explanation, const Change *change, const Decl *decl);

/* The references that feed the arguments of `step` that have changed. The state has only a digest
 * of those, so it cannot tell which reference is the cause. */
void explain_step_inputs(Explanation *explanation, const Decl *decl, const PlannedStep *step);

#endif
