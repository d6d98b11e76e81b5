/* Runs test files. Each has states of its own, in a temporary folder, which it destroys at its end.
 */
#ifndef HCLRUN_TESTING_RUNNER_H
#define HCLRUN_TESTING_RUNNER_H

#include "testing/listener.h"
#include "workdir/workdir.h"

typedef struct {
    WorkdirOptions workdir; /* but for `state` and `watch_plan` */
    const Config *config;   /* loaded with those options, and checked by test_suite_check */
    TestHosts hosts;        /* for the runs that do not say */
    TestListener *listener;
} TestOptions;

/* Returns the worst status of any file; an interrupt counts as an error. What is wrong with the
 * variable files goes to `diags`, and then nothing runs. */
TestStatus test_suite_run(Arena *arena, const TestSuite *suite, const TestOptions *options,
                          Diags *diags);

#endif
