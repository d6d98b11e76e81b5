/* Shared by the forms of a test report. */
#ifndef HCLRUN_VIEWS_TEST_INTERNAL_H
#define HCLRUN_VIEWS_TEST_INTERNAL_H

#include "views/test/report.h"

/* A run that has ended. Its text is masked, and has no colour. */
typedef struct {
    const char *file;
    Str name;
    TestStatus status;
    int64_t started; /* in microseconds since 1970 */
    double seconds;
    Str message; /* of its first error, or empty */
    Str details;
} RunResult;

struct TestReport {
    TestListener listener;
    Arena *arena;
    TestReportOptions options;
    RunResult *results;
    size_t result_count;
    size_t counts[TEST_ERROR + 1]; /* of runs, by status */

    /* For the run or the clean-up at hand. */
    int64_t started;
    GHashTable *explanations; /* of failed assertions: text, by Diag */
    GHashTable *last_lines;   /* of the steps that are running: a GQueue, by Change */
    GString *failed_output;   /* those of the steps that have failed */
};

extern const char *const test_status_names[TEST_ERROR + 1];

/* "Failure! 2 passed, 1 failed." */
const char *test_summary(const TestReport *report, TestStatus status);

/* What failed steps printed, and each diagnostic with its explanation. */
void test_details(const TestReport *report, GString *out, const Diags *diags, bool color);

/* What to do about the objects that a clean-up has left. */
const char *test_leftover_advice(const TestReport *report, const TestEvent *event);

void test_event_text(const TestReport *report, const TestEvent *event);
void test_event_json(const TestReport *report, const TestEvent *event);

#endif
