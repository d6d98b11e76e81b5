/* What `hclrun test` prints, as text or as JSON events, and its JUnit report. */
#ifndef HCLRUN_VIEWS_TEST_REPORT_H
#define HCLRUN_VIEWS_TEST_REPORT_H

#include "testing/listener.h"

typedef struct {
    bool color;
    bool json;
    bool verbose; /* shows each plan or state, and all that steps print */
} TestReportOptions;

typedef struct TestReport TestReport;

/* It lives in `arena`. */
TestReport *test_report_new(Arena *arena, TestReportOptions options);
TestListener *test_report_listener(TestReport *report);

/* Once the suite has ended. */
void test_report_junit(const TestReport *report, GString *out);

#endif
