/* From an evaluated ensure block to what its type works with, and back to what is shown. */
#ifndef HCLRUN_STEPS_ENSURE_STEP_H
#define HCLRUN_STEPS_ENSURE_STEP_H

#include "steps/ensure/ensure.h"
#include "steps/step.h"
#include "steps/steps.h"

/* For a survey, in the step's arena. The step is wholly known, and its sources have their trees.
 * `login` must last as long. */
Ensure *ensure_step_new(Steps *steps, const Step *step, const Job *login);

/* What the type has found, masked, in the step's arena. */
Str ensure_step_lines(const Step *step, const Ensure *ensure);

/* One of its other texts, likewise. */
Str ensure_step_text(const Step *step, const char *text);

#endif
