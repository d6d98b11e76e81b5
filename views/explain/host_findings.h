/* What a plan saw on an instance's hosts, and what sets each of its ensure steps off. */
#ifndef HCLRUN_VIEWS_EXPLAIN_HOST_FINDINGS_H
#define HCLRUN_VIEWS_EXPLAIN_HOST_FINDINGS_H

#include "views/explain/explanation.h"

/* For an ensure step that the change lists. `decl` may be NULL, here and below. */
void explain_ensure_step(Explanation *explanation, const Decl *decl, const PlannedStep *step);

/* For those that it does not. */
void explain_unlisted_steps(Explanation *explanation, const Decl *decl, const Change *change);

#endif
