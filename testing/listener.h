/* What running tests tells whoever is watching. All of it is good only during the call. */
#ifndef HCLRUN_TESTING_LISTENER_H
#define HCLRUN_TESTING_LISTENER_H

#include "testing/names.h"

/* Of several, the later one counts. */
typedef enum {
    TEST_SKIP,
    TEST_PASS,
    TEST_FAIL,  /* an assertion is false; later runs go on */
    TEST_ERROR, /* the rest of the file is skipped */
} TestStatus;

typedef enum {
    TEST_SUITE_STARTED, /* see `suite` */
    TEST_FILE_STARTED,
    TEST_RUN_STARTED,
    TEST_ASSERTION_FAILED, /* see `condition`; the last of `diags` is its error */
    TEST_RUN_ENDED,        /* with no start if it is skipped */
    TEST_INTERRUPTED,      /* `state_path` is the folder of the file's states, or NULL */
    TEST_FILE_CLEANING,
    TEST_RUN_CLEANING, /* the last run that applied to a state */
    TEST_RUN_CLEANED,  /* after a failure, `state` is what is left, in the file `state_path` */
    TEST_FILE_ENDED,
    TEST_SUITE_ENDED,
} TestEventKind;

typedef struct {
    TestEventKind kind;
    const TestSuite *suite;
    const TestFile *file;
    const TestRun *run;
    TestStatus status;
    const Diags *diags;

    const Config *config;
    const Plan *plan;      /* of a run that has only planned; or NULL */
    const Snapshot *state; /* of one that has applied; or NULL */
    const char *state_path;

    RunNames *names;
    const Expr *condition;
} TestEvent;

typedef struct TestListener TestListener;
struct TestListener {
    Reporter steps; /* hears each apply */
    void (*hear)(TestListener *listener, const TestEvent *event);
};

#endif
