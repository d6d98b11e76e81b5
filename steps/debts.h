/* What a step owes because an earlier one has changed something: a restart, a reload or a run.
 * A debt is on record before the change is made, and stays until the step has paid it. */
#ifndef HCLRUN_STEPS_DEBTS_H
#define HCLRUN_STEPS_DEBTS_H

#include "steps/records.h"

/* The debts that one change has added. */
typedef struct {
    uint32_t number; /* of the step that made it */
    Str cause;       /* empty if there are none */
} NewDebts;

/* Gives a debt to each planned step that the change of step `number` sets off. */
NewDebts debts_incur(StepRecords *records, uint32_t number);

/* For a change that was not made, or was taken back. Earlier debts stay. */
void debts_cancel(StepRecords *records, const NewDebts *debts);

/* A head holds the debts of its items until they are known, and then hands them on. */
void debts_pass_to_items(StepRecords *records, PairedStep *head);

bool debts_are_recorded(const Object *object);

/* The host still needs what a replaced instance owed. `old` may be NULL. */
void debts_inherit(StepRecords *records, const Object *old);

#endif
