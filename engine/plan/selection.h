/* Which instances a plan covers, given -target, -exclude and -limit. */
#ifndef HCLRUN_ENGINE_PLAN_SELECTION_H
#define HCLRUN_ENGINE_PLAN_SELECTION_H

#include "engine/plan/candidate.h"
#include "engine/plan/reach.h"

/* Each part is NULL unless its flag is given. */
typedef struct {
    const Reach *with_targets;  /* in a destroy: what depends on the targets */
    const Reach *with_excluded; /* in any other plan: what depends on the excluded */
    const Reach *spared;        /* what the excluded objects need */
} Selection;

/* Fills in the planner's `selection`, `targeting` and `dependencies`, and the plan's `blocks`. Call
 * it once the priors are known. */
void selection_begin(Planner *planner, Plan *plan);

/* For an instance of the configuration. */
bool selection_takes(const Planner *planner, const Decl *decl, const Change *change);

/* For a recorded object that no instance has claimed. `decl` is NULL if its block is gone. */
bool selection_removes(const Planner *planner, const Decl *decl, const Object *object, Str text);

#endif
