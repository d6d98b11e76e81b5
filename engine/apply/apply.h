/* Carries out a plan. */
#ifndef HCLRUN_ENGINE_APPLY_APPLY_H
#define HCLRUN_ENGINE_APPLY_APPLY_H

#include "engine/run.h"

/* The state must be the one that the plan was made from, and locked. Whatever the result, all that
 * was finished is committed, and counted in `done`. A failure stops only what depends on it. */
bool apply_plan(const Run *run, const Plan *plan, Reporter *reporter, Tally *done);

#endif
