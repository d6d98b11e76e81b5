/* A test report for people. Its lines are Terraform's, where an error too reads "fail". */
#include "views/terminal.h"
#include "views/test/internal.h"
#include "views/text/plan.h"
#include "views/text/state.h"

static void append_status(GString *out, TestStatus status, bool color)
{
    const char *style = status == TEST_PASS   ? STYLE_GREEN
                        : status == TEST_SKIP ? STYLE_DIM
                                              : STYLE_RED;
    g_string_append_printf(out, "%s%s%s\n", styled(color, style),
                           test_status_names[MIN(status, TEST_FAIL)], styled(color, STYLE_RESET));
}

static void start_file_line(GString *out, const TestFile *file)
{
    terminal_append_unmasked(out, str_of(file->name));
    g_string_append(out, "... ");
}

static void show_details(const TestReport *report, const Diags *diags)
{
    g_autoptr(GString) out = g_string_new(NULL);
    test_details(report, out, diags, report->options.color && terminal_has_color(stderr));
    g_string_append(out, out->len ? "\n" : "");
    fflush(stdout);
    terminal_write(stderr, out);
}

static void show_outcome(const TestReport *report, const TestEvent *event)
{
    if (event->plan) {
        plan_view(stdout, event->plan, event->config, report->options.color);
    } else if (event->state) {
        putchar('\n');
        state_view(stdout, event->state, event->config->options.providers, report->options.color);
    }
    if (event->plan || event->state)
        putchar('\n');
}

static void append_leftovers(const TestReport *report, GString *out, const TestEvent *event)
{
    g_string_append_printf(out, "The clean-up after run \"%s\" has left these:\n",
                           event->run->name.ptr);
    for (size_t i = 0; i < event->state->object_count; i++) {
        const Address *address = &event->state->objects[i]->address;
        if (address->is_data)
            continue;
        g_string_append(out, "  - ");
        terminal_append_unmasked(out, address_text(report->arena, address));
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "%s\n\n", test_leftover_advice(report, event));
}

void test_event_text(const TestReport *report, const TestEvent *event)
{
    bool color = report->options.color;
    g_autoptr(GString) out = g_string_new(NULL);
    switch (event->kind) {
    case TEST_FILE_STARTED:
    case TEST_FILE_CLEANING:
        start_file_line(out, event->file);
        g_string_append(out, event->kind == TEST_FILE_STARTED ? "in progress\n" : "tearing down\n");
        break;
    case TEST_FILE_ENDED:
        start_file_line(out, event->file);
        append_status(out, event->status, color);
        break;
    case TEST_RUN_ENDED:
        g_string_printf(out, "  run \"%s\"... ", event->run->name.ptr);
        append_status(out, event->status, color);
        terminal_write(stdout, out);
        if (report->options.verbose)
            show_outcome(report, event);
        show_details(report, event->diags);
        break;
    case TEST_RUN_CLEANED:
        show_details(report, event->diags);
        if (event->state)
            append_leftovers(report, out, event);
        break;
    case TEST_INTERRUPTED:
        g_string_append(out, "Interrupted. Cleaning up; another interrupt stops that too");
        if (event->state_path)
            g_string_append_printf(out, ", and leaves the states in %s", event->state_path);
        g_string_append(out, ".\n");
        break;
    case TEST_SUITE_ENDED:
        g_string_printf(out, "\n%s%s%s\n",
                        styled(color, event->status <= TEST_PASS ? STYLE_GREEN : STYLE_RED),
                        test_summary(report, event->status), styled(color, STYLE_RESET));
        break;
    case TEST_SUITE_STARTED:
    case TEST_RUN_STARTED:
    case TEST_ASSERTION_FAILED:
    case TEST_RUN_CLEANING:
        break;
    }
    terminal_write(stdout, out);
}
