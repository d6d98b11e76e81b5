/* Gathers what a run's report needs, and hands each event to the chosen form. */
#include "views/diagnostics.h"
#include "views/explain/explanation.h"
#include "views/masking.h"
#include "views/terminal.h"
#include "views/test/internal.h"

enum {
    /* Enough to show why a command failed. -verbose shows all. */
    KEPT_LINES = 20
};

const char *const test_status_names[] = {
    [TEST_SKIP] = "skip", [TEST_PASS] = "pass", [TEST_FAIL] = "fail", [TEST_ERROR] = "error"};

const char *test_summary(const TestReport *report, TestStatus status)
{
    const size_t *counts = report->counts;
    Str skipped = str_printf(report->arena, ", %zu skipped", counts[TEST_SKIP]);
    return str_printf(report->arena, "%s! %zu passed, %zu failed%s.",
                      status <= TEST_PASS ? "Success" : "Failure", counts[TEST_PASS],
                      counts[TEST_FAIL] + counts[TEST_ERROR], counts[TEST_SKIP] ? skipped.ptr : "")
        .ptr;
}

const char *test_leftover_advice(const TestReport *report, const TestEvent *event)
{
    const char *module = event->run->module_path;
    g_autofree char *folder = module ? g_shell_quote(module) : NULL;
    g_autofree char *state = g_shell_quote(event->state_path);
    return str_printf(
               report->arena,
               "To destroy them, give the run's variables to: hclrun %s%s%sdestroy -state=%s",
               module ? "-chdir=" : "", module ? folder : "", module ? " " : "", state)
        .ptr;
}

static void append_explanation(GString *out, Str text)
{
    g_string_append(out, "\nHow the condition was evaluated:\n");
    for (Str line; str_next(&text, '\n', &line);)
        g_string_append_printf(out, "  %.*s\n", STR_ARG(line));
}

void test_details(const TestReport *report, GString *out, const Diags *diags, bool color)
{
    if (report->failed_output->len)
        g_string_append_printf(out, "\n%s", report->failed_output->str);
    for (size_t i = 0; diags && i < diags->count; i++) {
        g_string_append_c(out, '\n');
        diagnostic_text(out, diags->items[i], color);
        const char *explanation = g_hash_table_lookup(report->explanations, diags->items[i]);
        if (explanation)
            append_explanation(out, str_of(explanation));
    }
}

static void explain(TestReport *report, const TestEvent *event)
{
    Diags repeated = {0};
    Evaluator ev = run_names_evaluator(event->names, &repeated);
    Explanation explanation = {
        .arena = ev.arena,
        .subject = str_copy(ev.arena, span_text(event->condition->span)).ptr,
        .config = event->config,
        .root = event->names->root,
        .given_at = event->names->given_at,
        .as_given = event->names->as_given,
    };
    explain_expression(&explanation, &ev, event->condition);
    diags_clear(&repeated);
    explanation.result = NULL; /* its last step has said it */
    GString *text = g_string_new(NULL);
    explanation_text(text, &explanation, false);
    g_hash_table_insert(report->explanations, event->diags->items[event->diags->count - 1],
                        g_string_free(text, false));
}

static Str first_error(const TestReport *report, const Diags *diags)
{
    for (size_t i = 0; diags && i < diags->count; i++) {
        const Diag *diag = diags->items[i];
        if (diag->severity == SEVERITY_ERROR)
            return masked_text(report->arena, str_printf(report->arena, "%s%s%s", diag->summary,
                                                         diag->detail ? ": " : "",
                                                         diag->detail ? diag->detail : ""));
    }
    return STR("");
}

static void keep_result(TestReport *report, const TestEvent *event)
{
    int64_t now = g_get_real_time();
    int64_t started = event->status == TEST_SKIP ? now : report->started;
    GString *details = g_string_new(NULL);
    test_details(report, details, event->diags, false);
    RunResult result = {
        .file = event->file->name,
        .name = event->run->name,
        .status = event->status,
        .started = started,
        .seconds = (double)(now - started) / G_USEC_PER_SEC,
        .message = first_error(report, event->diags),
        .details = str_take(report->arena, details),
    };
    ARENA_APPEND(report->arena, report->results, report->result_count, result);
    report->counts[event->status]++;
}

static void hear(TestListener *listener, const TestEvent *event)
{
    TestReport *report = (TestReport *)listener;
    if (event->kind == TEST_RUN_STARTED || event->kind == TEST_RUN_CLEANING)
        report->started = g_get_real_time();
    else if (event->kind == TEST_ASSERTION_FAILED)
        explain(report, event);
    else if (event->kind == TEST_RUN_ENDED)
        keep_result(report, event);

    (report->options.json ? test_event_json : test_event_text)(report, event);
    fflush(stdout);
    if (event->kind == TEST_RUN_ENDED || event->kind == TEST_RUN_CLEANED) {
        g_hash_table_remove_all(report->explanations);
        g_hash_table_remove_all(report->last_lines);
        g_string_truncate(report->failed_output, 0);
    }
}

static void keep_line(TestReport *report, const Event *event)
{
    g_autoptr(GString) line = g_string_new("    ");
    terminal_append_unmasked(line, event->change->text);
    g_string_append_printf(line, " (%.*s): %.*s\n", STR_ARG(event->step->type),
                           STR_ARG(event->text));
    if (report->options.verbose && !report->options.json) {
        terminal_write(stdout, line);
        return;
    }
    GQueue *lines = g_hash_table_lookup(report->last_lines, event->change);
    if (!lines)
        g_hash_table_insert(report->last_lines, (Change *)event->change, lines = g_queue_new());
    g_queue_push_tail(lines, g_strdup(line->str));
    if (lines->length > KEPT_LINES)
        g_free(g_queue_pop_head(lines));
}

static void hear_step(Reporter *reporter, const Event *event)
{
    TestReport *report = (TestReport *)reporter;
    if (event->kind == EVENT_TICK) {
        fflush(stdout);
    } else if (event->kind == EVENT_STEP_OUTPUT || event->kind == EVENT_STEP_NOTICE) {
        keep_line(report, event);
    } else if (event->kind == EVENT_STEP_DONE || event->kind == EVENT_STEP_FAILED) {
        const GQueue *lines = g_hash_table_lookup(report->last_lines, event->change);
        bool counts = event->kind == EVENT_STEP_FAILED && event->outcome != FAILURE_IGNORED;
        for (const GList *line = lines && counts ? lines->head : NULL; line; line = line->next)
            g_string_append(report->failed_output, line->data);
        g_hash_table_remove(report->last_lines, event->change);
    }
}

static void free_lines(void *lines)
{
    g_queue_free_full(lines, g_free);
}

static void release(void *data)
{
    TestReport *report = data;
    g_hash_table_unref(report->explanations);
    g_hash_table_unref(report->last_lines);
    g_string_free(report->failed_output, true);
}

TestReport *test_report_new(Arena *arena, TestReportOptions options)
{
    TestReport *report = ARENA_NEW(arena, TestReport);
    *report = (TestReport){
        .listener = {.steps.report = hear_step, .hear = hear},
        .arena = arena,
        .options = options,
        .explanations = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .last_lines = g_hash_table_new_full(NULL, NULL, NULL, free_lines),
        .failed_output = g_string_new(NULL),
    };
    arena_defer(arena, release, report);
    return report;
}

TestListener *test_report_listener(TestReport *report)
{
    return &report->listener;
}
