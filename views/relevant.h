/* The parts of resources that a plan's changes are made from. */
#ifndef HCLRUN_VIEWS_RELEVANT_H
#define HCLRUN_VIEWS_RELEVANT_H

#include "config/config.h"
#include "plan/plan.h"

typedef struct {
    Str resource;       /* an address, with a key only if the reference has a constant one */
    AttributePath path; /* with no steps for the whole */
} RelevantAttribute;

const RelevantAttribute *relevant_attributes(Arena *arena, const Plan *plan, const Config *config,
                                             size_t *count);

#endif
