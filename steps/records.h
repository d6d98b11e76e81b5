/* The records of one instance, lined up with the provisioner blocks as they now stand.
 *
 * A record's key is its step's name, or "#2" for an unnamed second step, after "destroy:" for a
 * destroy step. Unnamed steps are known again by their digests and their order, not by that number,
 * so adding or removing one does not disturb the rest. The record of a step that has run once
 * outlives its block.
 *
 * A block with for_each stands in the list as a head, which is followed by a step for each item,
 * keyed migrate["users"]. The head's record ties the items' records to the block. It is itself
 * planned only while the items are not known, and then stands for them all. */
#ifndef HCLRUN_STEPS_RECORDS_H
#define HCLRUN_STEPS_RECORDS_H

#include "steps/evaluate.h"

typedef struct {
    StepRecord record;
    const StepRecord *prior; /* as in PairedStep */
    bool is_taken;
} HeldRecord;

typedef struct {
    size_t count;     /* of the steps that follow the head */
    bool is_known;    /* if not, there are none */
    bool is_settled;  /* the block's turn has come, so what is still held has left for_each */
    bool is_in_doubt; /* some item has `maybe_renamed` */
    HeldRecord *held; /* the records of items that are not listed */
    size_t held_count;
} ItemList;

/* A provisioner block, or one of its items, and the record that is its own. */
typedef struct {
    const Provisioner *provisioner;
    ItemList *items;      /* for a head; otherwise NULL */
    const StepItem *item; /* for an item; otherwise NULL */
    Rerun rerun;
    bool has_record; /* if not, `record` is that of a step that is due */
    StepRecord record;
    const StepRecord
        *prior; /* what `record` was in the state, perhaps under another key; or NULL */
    /* For a new step that runs once: a record that may be its own from before an edit; or NULL. */
    const StepRecord *maybe_renamed;
    const Machine *expected_machine; /* see machine.h */
    const PlannedStep *planned;      /* while it has yet to run; otherwise NULL */

    /* For a creation step of an instance that exists: how it stands now, going by what earlier
     * steps last captured. */
    Step step;
    Str digest;
    Aspects unknown;
    Str old_content; /* see digest_upgrade.h */
} PairedStep;

typedef struct {
    StepOwner owner;
    StepScope scope;
    const Value *value;  /* the instance, without `steps` */
    const Object *prior; /* or NULL */
    bool destroying;
    bool has_captures; /* some step has */
    Str salt;
    Arena *arena;       /* the one that it was opened in */
    PairedStep *paired; /* in the order that they run; items_settle moves it */
    size_t count;
    StepRecord *removed; /* of steps that ran once, and whose blocks are gone */
    size_t removed_count;
    const Machine *last_machine; /* that answered in this apply; or NULL */
} StepRecords;

/* Fill in `owner`, `value`, `prior` and `destroying` first. `records` must not move afterwards. */
void records_open(StepRecords *records, Steps *steps, Arena *arena, Diags *diags);

/* Evaluates one step, with what the steps before it have captured as `self.steps`. */
bool records_evaluate(StepRecords *records, uint32_t number, Step *step, Diags *diags);

/* Sets the scope's `self` as step `number` sees it. */
void records_set_self(StepRecords *records, uint32_t number);

/* Makes the next evaluation start afresh in `arena`, since a step has run or will. */
void records_refresh(StepRecords *records, Arena *arena);

/* The step's digest, in its arena. */
Str records_digest(StepRecords *records, const Step *step);

/* How `step`, whose digest is `digest`, differs from `record`. Unknown aspects differ. */
Aspects records_changes(const Step *step, Str digest, const StepRecord *record);

/* What the state should hold now. The caller frees the array. */
StepRecord *records_for_state(const StepRecords *records, size_t *count);

/* Whether a creation step with rerun = "once" has succeeded. */
bool records_have_done_once(const StepRecords *records);

bool record_is_for_destroy(const StepRecord *record);

/* Whether the step has run, or may have. */
static inline bool record_has_run(const StepRecord *record)
{
    return record->status == STEP_DONE || record->status == STEP_STARTED;
}

/* Whether it belongs to an item of the block whose record has `key`. */
bool record_is_item_of(const StepRecord *record, Str key);

/* Call it for a head when the steps before it are planned, or have run. Until then its items go by
 * what those steps last captured. */
void items_settle(StepRecords *records, uint32_t number);

/* For an item with `maybe_renamed`, of the instance that the state has at `address`. */
void items_report_possible_edit(const StepRecords *records, const PairedStep *paired, Str address,
                                Diags *diags);

/* The record that has the step's name; or NULL. */
const StepRecord *record_find(const StepRecord *records, size_t count,
                              const Provisioner *provisioner);

#endif
