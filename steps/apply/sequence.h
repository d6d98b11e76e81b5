/* The run of one instance's steps, as the files of this folder share it. */
#ifndef HCLRUN_STEPS_APPLY_SEQUENCE_H
#define HCLRUN_STEPS_APPLY_SEQUENCE_H

#include "steps/attempt.h"
#include "steps/debts.h"
#include "steps/ensure/survey.h"

/* What converge.c and edit_turns.c keep. */
typedef struct {
    Survey survey;           /* the latest look */
    Attempt **attempts_seen; /* one for each of its steps */
    size_t look_size;        /* the most that the next may take in; 0 for no limit */
    uint32_t retried_step;
    int64_t attempts; /* that this step has had */
    unsigned outdated_count;
    GSList *turns;       /* those that its chain holds */
    uint64_t edits_seen; /* Steps.edits_ended, as the look began */
} Ensuring;

typedef struct Sequence Sequence;
struct Sequence {
    Steps *steps;
    Runner *runner;
    Diags *diags;
    StepsRequest request;
    Arena *arena;       /* holds the sequence itself */
    Arena *chain_arena; /* for the steps that are running */
    StepRecords records;
    const Object *recorded;
    /* The array that `recorded` has, if this sequence made it. Each commit has one of its own, and
     * to keep them all would take memory by the square of the steps. */
    StepRecord *latest_records;
    StepRecord *stored_records; /* the one before, until the store has the latest */
    uint32_t next;              /* the first step that has not been looked at */
    Attempt **chain;
    NewDebts *chain_debts; /* one for each of the chain */
    size_t chain_length;
    const PlannedStep **agenda; /* the plan's steps, and those on standby */
    size_t agenda_count;
    Ensuring ensuring;
    size_t running;
    bool failed;
    bool is_complete;  /* no step is left to run, and none has failed */
    bool is_half_made; /* creation steps have begun, and not all have succeeded */
    bool was_cut_off;  /* some step of the instance may have ended without cleaning up */
    bool was_tainted;
    bool has_begun; /* some step has had an effect in this apply, or may have */
    bool queued;    /* for the next commit */
    void (*after_commit)(Sequence *sequence); /* or NULL */
};

static inline PairedStep *paired_of(const Sequence *sequence, const Attempt *attempt)
{
    return &sequence->records.paired[attempt->step.number];
}

/* sequence.c */

/* Goes on with the next step, or ends the sequence. No chain may be running. */
void sequence_advance(Sequence *sequence);

/* Moves `*number` on to a step that has yet to run. False if there is none. */
bool sequence_find_planned(Sequence *sequence, uint32_t *number);

/* Evaluates a step and looks at its sources. `decided` says that it runs whatever they hold. */
Attempt *sequence_attempt_for(Sequence *sequence, uint32_t number, bool decided, Diags *found);
bool sequence_is_as_planned(Sequence *sequence, const Attempt *attempt, Diags *found);

/* For a step whose `if` is false: leaves its record as the apply found it. */
void sequence_pass_over(PairedStep *paired);

void sequence_add_to_chain(Sequence *sequence, Attempt *attempt);

/* Commits the start of the chain, with its debts, and then starts it. */
void sequence_launch(Sequence *sequence);

/* Takes back the debts of a step of the chain, if it is certain to have changed nothing. */
void sequence_settle_debts(Sequence *sequence, const Attempt *attempt);

/* converge.c */

/* For an ensure step: starts a look, after which the sequence goes on by itself. False if there was
 * nothing to look at, or the step has failed. */
bool converge_begin(Sequence *sequence);

/* facts.c */

/* Whether they must be read before the step `next`, or before the end if that is NULL. */
bool facts_are_due(const Sequence *sequence, const Provisioner *next);

/* Reads them once the instance is recorded. The sequence then goes on by itself. */
void facts_read(Sequence *sequence);

/* agenda.c */

/* Opens the records, and gives each step that is to run its entry in the plan. */
void agenda_open(Sequence *sequence);

/* The same for the items of a head whose turn has come. It moves `records.paired`. */
void agenda_settle_items(Sequence *sequence, uint32_t number);

#endif
