/* What the end of a step means: for its record, for its instance, and for the next apply. */
#ifndef HCLRUN_STEPS_APPLY_OUTCOME_H
#define HCLRUN_STEPS_APPLY_OUTCOME_H

#include "steps/apply/sequence.h"

/* Sets the step's status, and its digest. */
void outcome_set_status(Sequence *sequence, const Attempt *attempt, StepStatus status);

/* Each records and reports the end of a step, and sets `sequence->failed` if that stops the rest.
 * `found` says why the step could not be prepared, or how it differs from the plan. */
void outcome_finished(Sequence *sequence, Attempt *attempt);
void outcome_unprepared(Sequence *sequence, Attempt *attempt, Diags *found);
void outcome_refused(Sequence *sequence, Attempt *attempt, Diags *found);

/* Whether the instance is tainted if the apply ends now. */
bool outcome_taints(const Sequence *sequence);

#endif
