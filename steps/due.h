/* Whether a step is due, and why. */
#ifndef HCLRUN_STEPS_DUE_H
#define HCLRUN_STEPS_DUE_H

#include "steps/records.h"

/* The planning of one instance's steps. */
typedef struct {
    Steps *steps;
    StepRecords records;
    Change *change;
    Diags found; /* not yet masked */
    PlannedStep *planned;
    size_t planned_count;
    /* Of the steps before the one being judged. */
    enum {
        NONE_RUNS,
        ONE_MAY_RUN,
        ONE_RUNS
    } earlier;
    bool earlier_writes; /* one that is due may write local files */
    bool resuming;       /* some step of the instance is unfinished */
} StepPlanner;

typedef struct {
    const char *why;  /* NULL if the step is not due */
    bool conditional; /* as in PlannedStep */
} Verdict;

/* Call it for the steps in order, and keep `planner->earlier` up to date. */
Verdict due_judge(StepPlanner *planner, const PairedStep *paired);

/* For a tainted instance: reports a step that its replacement would repeat unasked. */
void due_check_tainted(StepPlanner *planner);

#endif
