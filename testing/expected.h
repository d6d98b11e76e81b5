/* expect_failures, and the check blocks, whose failures are errors in a test. */
#ifndef HCLRUN_TESTING_EXPECTED_H
#define HCLRUN_TESTING_EXPECTED_H

#include "testing/suite.h"

typedef struct {
    Arena *arena;
    const TestRun *run;
    const Config *config;
    bool *is_met; /* one for each of the run's */
} Expectations;

Expectations expectations_new(Arena *arena, const TestRun *run, const Config *config);

/* Moves the entries of `found` to `diags`, but for the failures that are expected. Those of check
 * blocks become errors, or are dropped if a later apply has the last word. */
void expectations_sift(Expectations *expectations, Diags *found, bool checks_count, Diags *diags);

/* Adds to `found` a failure for each assertion of a check block that the plan cannot decide. */
void checks_report_unknown(ModuleInstance *root, Diags *found);

/* Reports the failures that have not happened. */
bool expectations_are_met(const Expectations *expectations, Diags *diags);

#endif
