/* A plan that is saved, or waits for approval, binds its steps: the apply refuses one that would
 * now run other text, send other files or go to another host.
 *
 * What was unknown or ephemeral in the plan is free, and so is a change that the apply itself makes
 * to a local file. To tell that from an edit, the apply looks at the files before it runs anything.
 */
#ifndef HCLRUN_STEPS_BINDING_H
#define HCLRUN_STEPS_BINDING_H

#include "steps/context.h"
#include "steps/step.h"

/* For a step that has been evaluated; in the run's arena. `target` is NULL for a local step.
 * `follows_writer` says that a local command runs before it, which may make a missing source. */
const StepBinding *binding_new(Steps *steps, const Step *step, const Target *target,
                               bool follows_writer);

/* Whether `step`, which is about to run, is what `planned` was; otherwise reports how it differs.
 * Its sources must be hashed if `planned` has a binding. */
bool binding_holds(Steps *steps, const PlannedStep *planned, const Step *step, const Target *target,
                   Diags *diags);

/* The same for a step that would now be skipped: its `if` is false, or it is the head of a block
 * whose for_each no longer has the item of `planned`. The later steps may rely on it. */
bool binding_allows_skip(const Steps *steps, const PlannedStep *planned, const Step *step,
                         Diags *diags);

/* Whether a function would meet an edit that was made between the plan and the apply. */
bool binding_meets_edit(const Steps *steps, Arena *arena);

/* Whether a function that now gives another result owes that to the apply's own writes. */
bool binding_apply_explains_change(const Steps *steps, Arena *arena);

#endif
