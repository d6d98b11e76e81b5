#include "base/atomic_file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/interrupt.h"
#include "cli/run_view.h"
#include "cli/workdir_flags.h"
#include "config/validate.h"
#include "testing/runner.h"
#include "views/test/report.h"

#include <errno.h>
#include <stdlib.h>

static bool read_hosts_flag(Invocation *call, TestHosts *hosts)
{
    const char *text = flag_text(call, "hosts", NULL);
    if (!text)
        return true;
    *hosts = strcmp(text, "real") == 0 ? HOSTS_REAL : HOSTS_MOCK;
    if (*hosts == HOSTS_REAL || strcmp(text, "mock") == 0)
        return true;
    diag_error(&call->diags, NO_SPAN, "-hosts=%s is neither mock nor real", text);
    return false;
}

static void choose_file(Invocation *call, const TestSuite *suite, const char *filter, bool *chosen)
{
    Str wanted = path_join(call->arena, STR("."), str_of(filter));
    Suggestion suggestion = suggest_for(wanted);
    for (size_t i = 0; i < suite->count; i++) {
        if (str_is(wanted, suite->files[i].name)) {
            chosen[i] = true;
            return;
        }
        suggest_offer(&suggestion, str_of(suite->files[i].name));
    }
    Diag *diag = diag_warning(&call->diags, NO_SPAN, "There is no test file %s", filter);
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "Give its path from the configuration's folder, as in %s/main.provtest.",
                  suite->folder);
}

static void apply_filters(Invocation *call, TestSuite *suite)
{
    if (!flag_text(call, "filter", NULL))
        return;
    bool *chosen = ARENA_ARRAY(call->arena, bool, suite->count);
    for (size_t i = 0; i < call->flag_count; i++) {
        if (strcmp(call->flags[i].option->name, "filter") == 0)
            choose_file(call, suite, call->flags[i].value, chosen);
    }
    size_t kept = 0;
    for (size_t i = 0; i < suite->count; i++) {
        if (chosen[i])
            suite->files[kept++] = suite->files[i];
    }
    suite->count = kept;
}

/* NULL after an error. */
static const TestSuite *load_suite(Invocation *call, Workdir *workdir)
{
    Diags *diags = &call->diags;
    workdir->options.load.leaves_to_terraform = false; /* a test's state starts empty */
    if (!workdir_load(workdir))
        return NULL;
    TestSuite *suite =
        test_suite_load(call->arena, &workdir->options.load,
                        flag_text(call, "test-directory", DEFAULT_TEST_FOLDER), diags);
    if (diags->error_count)
        return NULL;
    config_validate(call->arena, workdir->config, diags);
    apply_filters(call, suite);
    test_suite_check(call->arena, suite, workdir->config, false, diags);
    return diags->error_count ? NULL : suite;
}

static void write_junit(Invocation *call, const TestReport *report, const char *path)
{
    g_autoptr(GString) xml = g_string_new(NULL);
    test_report_junit(report, xml);
    if (!atomic_file_write(path, (Str){xml->str, xml->len},
                           &(AtomicOptions){.mode = {MODE_KEPT, 0666}}))
        diag_error(&call->diags, NO_SPAN, "Cannot write %s: %s", path, g_strerror(errno));
}

static TestStatus run_suite(Invocation *call, const TestSuite *suite, TestOptions *options)
{
    const char *junit_path = flag_text(call, "junit-xml", NULL);
    if (junit_path && !workdir_may_overwrite("junit-xml", junit_path, &call->diags))
        return TEST_ERROR;
    run_view_diagnostics(call);
    TestReport *report =
        test_report_new(call->arena, (TestReportOptions){
                                         .color = call->color,
                                         .json = flag_on(call, "json", false),
                                         .verbose = flag_on(call, "verbose", false),
                                     });
    options->listener = test_report_listener(report);
    interrupt_watch_apply();
    TestStatus status = test_suite_run(call->arena, suite, options, &call->diags);
    if (junit_path && call->diags.error_count == 0)
        write_junit(call, report, junit_path);
    return status;
}

static int run_test(Invocation *call)
{
    Workdir workdir;
    TestOptions options = {0};
    TestStatus status = TEST_ERROR;
    run_view_begin(call);
    const TestSuite *suite =
        flags_workdir(call, NULL, &workdir) && read_hosts_flag(call, &options.hosts)
            ? load_suite(call, &workdir)
            : NULL;
    if (suite) {
        options.workdir = workdir.options;
        options.config = workdir.config;
        status = run_suite(call, suite, &options);
    }
    workdir_close(&workdir);
    return run_view_diagnostics(call) && status == TEST_PASS ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option own_options[] = {
    {"filter", "FILE", "Run only this test file; may be repeated."},
    {"test-directory", "FOLDER", TEST_FOLDER_HELP},
    {"hosts", "mock|real", "Whether steps reach no host, or any; by default only this machine."},
    {"junit-xml", "FILE", "Also write a report in JUnit's format."},
    {"verbose", NULL, "Show each run's plan or state, and what its steps print."},
    {0},
};

const Command command_test = {
    .name = "test",
    .summary = "Run the .provtest and .tftest.hcl files, each with a state of its own.",
    .example = "hclrun test -filter=tests/web.provtest",
    .options = {own_options, variable_options, run_options},
    .run = run_test,
};
