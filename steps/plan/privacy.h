/* Keeps a file's lines out of a plan if any of its steps makes that file private. Such a step may
 * be in an instance that is planned later, so the diffs are judged when the plan is whole. */
#ifndef HCLRUN_STEPS_PLAN_PRIVACY_H
#define HCLRUN_STEPS_PLAN_PRIVACY_H

#include "steps/context.h"
#include "steps/ensure/ensure.h"
#include "steps/step.h"

/* A file of which a step shows lines or sizes. */
typedef struct ShownFile ShownFile;

/* Notes what the step does to the modes of files, and whether their text is secret. `seen` is the
 * step as it was compared with its host; without that, a path counts on every host. */
void privacy_note_step(Steps *steps, const Step *step, const Ensure *seen);

/* NULL if the step shows nothing of a file's content. The result lives in the run's arena. */
const ShownFile *privacy_shown_file(Steps *steps, const Step *step, const Ensure *seen);

/* `planned` is a step of the instance `address`, and its lines after the first show that file. */
void privacy_note_diff(Steps *steps, Str address, const PlannedStep *planned,
                       const ShownFile *file);

#endif
