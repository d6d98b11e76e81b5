/* A step as plans and logs show it. */
#ifndef HCLRUN_STEPS_DESCRIBE_H
#define HCLRUN_STEPS_DESCRIBE_H

#include "plan/plan.h"
#include "steps/step.h"

#define NOT_YET_KNOWN "(known after apply)"

/* All but `why` and the lines. Its text lives in `arena`. */
PlannedStep step_heading(Arena *arena, const Step *step);

void step_add_lines(Arena *arena, const Step *step, PlannedStep *shown);

/* For one that has none yet. They point into `text`. */
void step_set_lines(Arena *arena, Str text, PlannedStep *shown);

/* What the log says as `job` starts; often nothing. */
Str step_announcement(const Step *step, const Job *job);

/* Appends a known string with its secrets masked. */
void step_show(const Step *step, GString *out, Str text, bool sensitive);

/* Whether the step uses a secret that masking would not hide. */
bool step_must_withhold(const Step *step);

/* Whether the step was given a secret, and `output` holds one. */
bool step_may_reveal(const Step *step, Str output);

/* Whether `output` holds an ephemeral value, whichever step was given it. */
bool step_reveals_ephemeral(const Step *step, Str output);

#endif
