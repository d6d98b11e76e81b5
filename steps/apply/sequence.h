/* The run of one instance's steps, as sequence.c and outcome.c share it. */
#ifndef HCLRUN_STEPS_APPLY_SEQUENCE_H
#define HCLRUN_STEPS_APPLY_SEQUENCE_H

#include "steps/attempt.h"
#include "steps/records.h"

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
    uint32_t next; /* the first step that has not been looked at */
    Attempt **chain;
    size_t chain_length;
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

/* agenda.c */

/* Opens the records, and gives each step that is to run its entry in the plan. */
void agenda_open(Sequence *sequence);

/* The same for the items of a head whose turn has come. It moves `records.paired`. */
void agenda_settle_items(Sequence *sequence, uint32_t number);

#endif
