/* One run block: its configuration, its plan or apply, and its assertions. */
#ifndef HCLRUN_TESTING_TEST_CASE_H
#define HCLRUN_TESTING_TEST_CASE_H

#include "testing/borrowed.h"
#include "testing/overwritten.h"
#include "testing/runner.h"

/* The runs with one state_key share it. */
typedef struct {
    Str key;
    const char *path;
    State *state; /* open from its first run to the file's end; or NULL */
    MockObjects *mock_objects;
    Borrowed borrowed;
    OverwrittenFiles *overwritten;
    const struct TestCase
        *last; /* that has applied, and whose configuration destroys it; or NULL */
} TestState;

/* Fill in the first group. It lives in the arena of `names`, and must not move. */
typedef struct TestCase {
    const TestOptions *options;
    TestNames *names;
    const TestRun *run;
    TestState *state;
    ProviderFinder *providers; /* or NULL */

    Mocks mocks;
    RunNames run_names;
    const Config *config;
    const Value *const *settled;
    bool has_applied; /* so there may be something to destroy */
} TestCase;

/* Tells the listener of its end, and gives later runs its outputs. */
TestStatus test_case_run(TestCase *test);

/* Destroys all that its state holds, and tells the listener. False if anything is left. No
 * interrupt ends it, so none may end `providers`. */
bool test_case_clean_up(TestCase *test, ProviderFinder *providers);

#endif
