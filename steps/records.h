/* The records of one instance, lined up with the provisioner blocks as they now stand.
 *
 * A record's key is its step's name, or "#2" for an unnamed second step, after "destroy:" for a
 * destroy step. Unnamed steps are known again by their digests and their order, not by that number,
 * so adding or removing one does not disturb the rest. */
#ifndef HCLRUN_STEPS_RECORDS_H
#define HCLRUN_STEPS_RECORDS_H

#include "steps/evaluate.h"

/* A provisioner block, and the record that is its own. */
typedef struct {
    const Provisioner *provisioner;
    Rerun rerun;
    bool has_record; /* if not, `record` is that of a step that is due */
    StepRecord record;
    const PlannedStep *planned; /* while it has yet to run; otherwise NULL */

    /* For a creation step of an instance that exists: how it stands now, going by what earlier
     * steps last captured. */
    Step step;
    Str digest;
    Aspects unknown;
} PairedStep;

typedef struct {
    StepOwner owner;
    StepScope scope;
    const Value *value;  /* the instance, without `steps` */
    const Object *prior; /* or NULL */
    bool destroying;
    Str salt;
    PairedStep *paired; /* one for each provisioner */
    size_t count;
} StepRecords;

/* Fill in `owner`, `value`, `prior` and `destroying` first. `records` must not move afterwards. */
void records_open(StepRecords *records, Steps *steps, Arena *arena, Diags *diags);

/* Evaluates one step, with what the steps before it have captured as `self.steps`. */
bool records_evaluate(StepRecords *records, uint32_t number, Step *step, Diags *diags);

/* Makes the next evaluation start afresh in `arena`, since a step has run or will. */
void records_refresh(StepRecords *records, Arena *arena);

/* The step's digest, in its arena. */
Str records_digest(StepRecords *records, const Step *step);

/* How `step`, whose digest is `digest`, differs from `record`. Unknown aspects differ. */
Aspects records_changes(const Step *step, Str digest, const StepRecord *record);

/* What the state should hold now. It lives in the run's arena. */
const StepRecord *records_for_state(const StepRecords *records, size_t *count);

bool record_is_for_destroy(const StepRecord *record);

/* The record that has the step's name; or NULL. */
const StepRecord *record_find(const StepRecord *records, size_t count,
                              const Provisioner *provisioner);

#endif
