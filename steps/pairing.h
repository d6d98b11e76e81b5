/* Finding each step's record, after steps have been added, removed, edited or renamed. */
#ifndef HCLRUN_STEPS_PAIRING_H
#define HCLRUN_STEPS_PAIRING_H

#include "steps/records.h"

/* Gives each of `records->paired` its record from `records->prior`, if it has one. */
void pair_with_records(StepRecords *records, Arena *arena);

#endif
