/* Finding each step's record, after steps have been added, removed, edited or renamed. */
#ifndef HCLRUN_STEPS_PAIRING_H
#define HCLRUN_STEPS_PAIRING_H

#include "steps/records.h"

/* Gives each of `records->paired` its record from `records->prior`, if it has one. */
void pair_with_records(StepRecords *records, Arena *arena);

/* Makes `record` the step's own. */
void pair_take(PairedStep *paired, const StepRecord *record);

/* Compares a newly listed item with its record, or finds it one that is no item's. */
void pair_item(StepRecords *records, const PairedStep *head, PairedStep *paired);

/* Evaluates a step as it now stands, to compare it with records. */
void pair_compute_digest(StepRecords *records, uint32_t number);

/* items.c */

/* Gives a head the records of its items, going by its own record or else by its name. */
void items_hold_records(StepRecords *records, PairedStep *head);

/* A head is known again by the text of its block. */
Fingerprint items_head_fingerprint(const Provisioner *provisioner);

/* Lists the items of a head that has been paired. */
void items_open(StepRecords *records, uint32_t number);

/* The value of steps.NAME for a head. */
const Value *items_captured(Arena *arena, const PairedStep *head);

#endif
