/* One look at the hosts of some steps. Those that share a shell are asked about in one round trip,
 * or in two if the answers raise further questions. It knows no plan and no state. */
#ifndef HCLRUN_STEPS_ENSURE_SURVEY_H
#define HCLRUN_STEPS_ENSURE_SURVEY_H

#include "steps/ensure/ensure.h"

/* Fill in up to `context`. It must not move. */
typedef struct {
    Arena *arena;
    Runner *runner;
    Ensure **steps; /* each filled in up to `is_planning`; at least one */
    size_t count;
    /* Called from runner_dispatch. The arena may be freed in it. */
    void (*done)(void *context);
    void *context;

    Probe **probes;
    size_t probe_count, current;
} Survey;

/* The callbacks of a step's `login`, if it has any, hear of the connection. */
void survey_start(Survey *survey);

/* Sets the step's `failure`, `problem` or `why`, or none. Call it once for each step, in order,
 * since one may build on what an earlier one will make of a file. */
void survey_compare(Ensure *ensure);

#endif
