/* Whether a step is due, and why. */
#ifndef HCLRUN_STEPS_PLAN_DUE_H
#define HCLRUN_STEPS_PLAN_DUE_H

#include "steps/plan/look.h"

#define NOT_LOOKED_AT "checked during the apply"

typedef enum {
    NONE_RUNS,
    ONE_MAY_RUN,
    ONE_RUNS,
} Likelihood;

/* The planning of one instance's steps. */
typedef struct {
    Steps *steps;
    StepRecords records;
    Change *change;
    Diags found; /* not yet masked */
    PlannedStep *planned;
    size_t planned_count;
    Likelihood earlier;              /* of the blocks before the one being judged */
    Likelihood so_far;               /* the same with that block's own items */
    Likelihood *likelihoods;         /* that each block changes something, by its number */
    const Provisioner *first_ensure; /* the first ensure step that is listed; or NULL */
    PlannedStep *standby;
    uint32_t *standby_numbers; /* their places among the records */
    size_t standby_count;
    const Finding *last_trouble; /* that was reported; or NULL */
    bool captures_change;        /* a step that captures is due */
    bool earlier_writes;         /* one that is due may write local files */
    bool resuming;               /* some step of the instance is unfinished */
} StepPlanner;

typedef struct {
    const char *why;        /* NULL if the step is not due */
    bool conditional;       /* as in PlannedStep */
    Aspects changed;        /* likewise */
    bool undecided;         /* its `if` or `for_each` is not known */
    bool skipped;           /* its `if` is false, or it is a head whose items are known */
    bool is_routine;        /* it is due only because its host did not answer */
    const Finding *finding; /* of an ensure step that was seen as it stands; or NULL */
} Verdict;

/* Call it for the steps in order, and keep `planner->earlier` up to date. */
Verdict due_judge(StepPlanner *planner, const PairedStep *paired);

/* Who may rewrite a file that the step of `decl` reads before it runs; or empty. */
Str due_source_writer(Steps *steps, const Decl *decl, const Step *step);

/* For a tainted instance: reports a step that its replacement would repeat unasked. */
void due_check_tainted(StepPlanner *planner);

#endif
