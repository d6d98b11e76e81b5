/* The records of one instance, lined up with the provisioner blocks as they now stand.
 *
 * A record's key is its step's name, or "#2" for an unnamed second step, after "destroy:" for a
 * destroy step. Unnamed steps are known again by their digests and their order, not by that number,
 * so adding or removing one does not disturb the rest. */
#ifndef HCLRUN_STEPS_RECORDS_H
#define HCLRUN_STEPS_RECORDS_H

#include "steps/step.h"

typedef struct {
    const Provisioner *provisioner;
    Rerun rerun;
    bool recorded; /* if not, `record` is that of a step that is due */
    StepRecord record;
    const PlannedStep *planned; /* while it has yet to run; otherwise NULL */

    /* For a creation step of an instance that exists: how it stands now, going by what earlier
     * steps last captured. */
    Step step;
    Str digest;
    Aspects unknown;
} LedgerLine;

typedef struct {
    StepOwner owner;
    StepScope scope;
    const Value *value;  /* the instance, without `steps` */
    const Object *prior; /* or NULL */
    bool destroying;
    Str salt;
    LedgerLine *lines; /* one for each provisioner */
    size_t count;
} Ledger;

/* Fill in `owner`, `value`, `prior` and `destroying` first. `ledger` must not move afterwards. */
void ledger_open(Ledger *ledger, Steps *steps, Arena *arena, Diags *diags);

/* Evaluates one step, with what the steps before it have captured as `self.steps`. */
bool ledger_evaluate(Ledger *ledger, uint32_t number, Step *step, Diags *diags);

/* Makes the next evaluation start afresh in `arena`, since a step has run or will. */
void ledger_refresh(Ledger *ledger, Arena *arena);

/* The step's digest, in its arena. */
Str ledger_digest(Ledger *ledger, const Step *step);

/* How `step`, whose digest is `digest`, differs from `record`. Unknown aspects differ. */
Aspects ledger_changes(const Step *step, Str digest, const StepRecord *record);

/* What the state should hold now. It lives in the run's arena. */
const StepRecord *ledger_records(const Ledger *ledger, size_t *count);

bool record_is_for_destroy(const StepRecord *record);

#endif
