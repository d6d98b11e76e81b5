/* A test report as JUnit's XML, with a testsuite for each file. */
#include "views/terminal.h"
#include "views/test/internal.h"

/* XML 1.0 has no way to hold a control character, even as a reference. */
static void append_escaped(GString *out, Str text)
{
    g_autoptr(GString) clean = g_string_new(NULL);
    terminal_append_unmasked(clean, text);
    g_string_replace(clean, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
    g_string_replace(clean, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);
    g_autofree char *escaped = g_markup_escape_text(clean->str, (gssize)clean->len);
    g_string_append(out, escaped);
}

static void append_attribute(GString *out, const char *name, Str value)
{
    g_string_append_printf(out, " %s=\"", name);
    append_escaped(out, value);
    g_string_append_c(out, '"');
}

static void append_case(GString *out, const RunResult *result)
{
    static const char *const elements[] = {[TEST_SKIP] = "skipped",
                                           [TEST_PASS] = "system-err",
                                           [TEST_FAIL] = "failure",
                                           [TEST_ERROR] = "error"};
    g_autoptr(GDateTime) started = g_date_time_new_from_unix_utc(result->started / G_USEC_PER_SEC);
    g_autofree char *timestamp = g_date_time_format(started, "%Y-%m-%dT%H:%M:%SZ");
    g_string_append(out, "    <testcase");
    append_attribute(out, "name", result->name);
    append_attribute(out, "classname", str_of(result->file));
    g_string_append_printf(out, " time=\"%.3f\" timestamp=\"%s\">", result->seconds, timestamp);
    if (result->status != TEST_PASS || result->details.len) {
        g_string_append_printf(out, "\n      <%s", elements[result->status]);
        if (result->message.len)
            append_attribute(out, "message", result->message);
        g_string_append_c(out, '>');
        append_escaped(out, result->details);
        g_string_append_printf(out, "</%s>\n    ", elements[result->status]);
    }
    g_string_append(out, "</testcase>\n");
}

static void append_suite(GString *out, const RunResult *results, size_t count)
{
    size_t counts[TEST_ERROR + 1] = {0};
    for (size_t i = 0; i < count; i++)
        counts[results[i].status]++;
    g_string_append(out, "  <testsuite");
    append_attribute(out, "name", str_of(results->file));
    g_string_append_printf(out, " tests=\"%zu\" skipped=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                           count, counts[TEST_SKIP], counts[TEST_FAIL], counts[TEST_ERROR]);
    for (size_t i = 0; i < count; i++)
        append_case(out, &results[i]);
    g_string_append(out, "  </testsuite>\n");
}

void test_report_junit(const TestReport *report, GString *out)
{
    const RunResult *results = report->results;
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for (size_t start = 0, end = 0; start < report->result_count; start = end) {
        while (end < report->result_count && results[end].file == results[start].file)
            end++;
        append_suite(out, results + start, end - start);
    }
    g_string_append(out, "</testsuites>\n");
}
