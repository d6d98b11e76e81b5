/* From a provisioner block to a Step. */
#ifndef HCLRUN_STEPS_EVALUATE_H
#define HCLRUN_STEPS_EVALUATE_H

#include "steps/context.h"
#include "steps/step.h"

typedef enum {
    RERUN_NEVER, /* the default in a .tf file */
    RERUN_ON_CHANGE,
    RERUN_ONCE,
    RERUN_ALWAYS,
} Rerun;

/* What the steps of one instance are evaluated in. */
typedef struct {
    Steps *steps;
    const StepOwner *owner;
    Arena *arena;
    const Value *self;
    /* The resource's connection, once a step has needed it. Zero it when `self` changes, or a step
     * may have changed a file. */
    Connection shared;
} StepScope;

/* Only that argument, which decides whether the others matter. It must be known when planning. */
Rerun step_rerun(StepScope *scope, uint32_t number, Diags *diags);

/* The items of a block that has for_each. False after an error. */
bool step_items(StepScope *scope, const Provisioner *provisioner, StepItems *items, Diags *diags);

/* A step that is yet to be evaluated. `item` may be NULL. */
Step step_blank(const StepScope *scope, const Provisioner *provisioner, const StepItem *item);

/* Fills in a blank step. Arguments may be unknown, and their faults are not reported while it is
 * undecided. Returns `step->evaluated`, which is false for one that is skipped. */
bool step_evaluate(StepScope *scope, Step *step, Diags *diags);

#endif
