#include "testing/runner.h"

#include "base/file_tree.h"
#include "providers/plugin/plugin.h"
#include "testing/test_case.h"

#include <poll.h>

typedef struct {
    const TestOptions *options;
    bool is_interrupted;

    /* For the file at hand. */
    TestNames names;
    const char *folder;  /* of its states, or NULL */
    GHashTable *states;  /* by key */
    GHashTable *own_ids; /* see Borrowed */
    TestCase *cases;     /* one for each run */
    OverwrittenFiles *overwritten;
    ProviderFinder *providers;
} SuiteRun;

static void tell(const SuiteRun *suite_run, TestEvent event)
{
    TestListener *listener = suite_run->options->listener;
    event.file = suite_run->names.file;
    listener->hear(listener, &event);
}

static bool is_interrupted(SuiteRun *suite_run)
{
    const TestOptions *options = suite_run->options;
    if (!suite_run->is_interrupted &&
        poll(&(struct pollfd){options->workdir.interrupt_fd, POLLIN}, 1, 0) > 0) {
        suite_run->is_interrupted = true;
        tell(suite_run, (TestEvent){.kind = TEST_INTERRUPTED, .state_path = suite_run->folder});
    }
    return suite_run->is_interrupted;
}

/* Their programs end with the file, whose text their diagnostics point to. */
static ProviderFinder *providers_new(const SuiteRun *suite_run, int interrupt_fd)
{
    const LoadOptions *load = &suite_run->options->workdir.load;
    if (!load->providers)
        return NULL;
    ProviderFinder *providers = plugins_new(suite_run->names.arena, load->folder, true);
    plugins_stop_on(providers, interrupt_fd);
    return providers;
}

static TestState *state_of(SuiteRun *suite_run, const TestRun *run)
{
    Arena *arena = suite_run->names.arena;
    TestState *state = g_hash_table_lookup(suite_run->states, &run->state_key);
    if (!state) {
        state = ARENA_NEW(arena, TestState);
        *state = (TestState){
            .key = run->state_key,
            .mock_objects = mock_objects_new(arena),
            .borrowed = {.addresses = str_table_new(arena), .own_ids = suite_run->own_ids},
            .overwritten = suite_run->overwritten,
        };
        g_hash_table_insert(suite_run->states, &state->key, state);
    }
    return state;
}

/* States are files, so that what a killed test has made can still be destroyed. */
static bool make_folder(SuiteRun *suite_run, const TestRun *run)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("hclrun-test-XXXXXX", &error);
    if (folder) {
        suite_run->folder = str_copy(suite_run->names.arena, str_of(folder)).ptr;
        return true;
    }
    Diags diags = {0};
    diag_error(&diags, NO_SPAN, "Cannot make a folder for the test's state: %s", error->message);
    tell(suite_run,
         (TestEvent){.kind = TEST_RUN_ENDED, .run = run, .status = TEST_ERROR, .diags = &diags});
    diags_clear(&diags);
    return false;
}

static TestStatus run_one(SuiteRun *suite_run, size_t number)
{
    const TestRun *run = &suite_run->names.file->runs[number];
    tell(suite_run, (TestEvent){.kind = TEST_RUN_STARTED, .run = run});
    if (!suite_run->folder && !make_folder(suite_run, run))
        return TEST_ERROR;
    TestState *state = state_of(suite_run, run);
    if (!state->path)
        state->path =
            str_printf(suite_run->names.arena, "%s/%zu.state", suite_run->folder, number + 1).ptr;

    TestCase *test = &suite_run->cases[number];
    *test = (TestCase){
        .options = suite_run->options,
        .names = &suite_run->names,
        .run = run,
        .state = state,
        .providers = suite_run->providers,
    };
    TestStatus status = test_case_run(test);
    if (test->has_applied)
        state->last = test;
    return status;
}

static bool restore_files(const SuiteRun *suite_run)
{
    Diags diags = {0};
    bool ok = overwritten_restore(suite_run->overwritten, &diags);
    if (!ok)
        tell(suite_run, (TestEvent){.kind = TEST_RUN_CLEANED,
                                    .run = suite_run->names.file->runs,
                                    .status = TEST_ERROR,
                                    .diags = &diags});
    diags_clear(&diags);
    return ok;
}

static void close_state(G_GNUC_UNUSED void *key, void *state, G_GNUC_UNUSED void *unused)
{
    state_close(((TestState *)state)->state);
}

/* What a later run has made may rest on an earlier one's, so it goes first. */
static bool clean_up(SuiteRun *suite_run)
{
    bool is_clean = true;
    ProviderFinder *providers = providers_new(suite_run, -1);
    tell(suite_run, (TestEvent){.kind = TEST_FILE_CLEANING});
    for (size_t i = suite_run->names.file->run_count; i--;) {
        TestCase *test = &suite_run->cases[i];
        if (!test->has_applied || test->state->last != test)
            continue;
        tell(suite_run, (TestEvent){.kind = TEST_RUN_CLEANING, .run = test->run});
        is_clean &= test_case_clean_up(test, providers);
    }
    g_hash_table_foreach(suite_run->states, close_state, NULL);
    if (is_clean && suite_run->folder)
        file_tree_remove(suite_run->folder);
    return restore_files(suite_run) && is_clean;
}

static TestStatus run_file(SuiteRun *suite_run)
{
    const TestFile *file = suite_run->names.file;
    TestStatus worst = file->run_count || suite_run->is_interrupted ? TEST_SKIP : TEST_PASS;
    tell(suite_run, (TestEvent){.kind = TEST_FILE_STARTED});
    for (size_t i = 0; i < file->run_count; i++) {
        if (!is_interrupted(suite_run) && worst != TEST_ERROR) {
            TestStatus status = run_one(suite_run, i);
            worst = MAX(worst, status);
        } else {
            tell(suite_run, (TestEvent){.kind = TEST_RUN_ENDED, .run = &file->runs[i]});
        }
    }
    is_interrupted(suite_run);
    if (!clean_up(suite_run))
        worst = TEST_ERROR;
    tell(suite_run, (TestEvent){.kind = TEST_FILE_ENDED, .status = worst});
    return worst;
}

TestStatus test_suite_run(Arena *arena, const TestSuite *suite, const TestOptions *options,
                          Diags *diags)
{
    const LoadOptions *load = &options->workdir.load;
    size_t errors = diags->error_count;
    const InputSources *inputs = inputs_gather(arena, load, NULL, diags);
    const InputSources *inputs_in_folder = inputs_gather(arena, load, suite->folder, diags);
    if (diags->error_count > errors)
        return TEST_ERROR;

    SuiteRun suite_run = {.options = options};
    TestStatus worst = TEST_PASS;
    tell(&suite_run, (TestEvent){.kind = TEST_SUITE_STARTED, .suite = suite});
    for (size_t i = 0; i < suite->count; i++) {
        const TestFile *file = &suite->files[i];
        Arena *scratch = arena_new();
        suite_run.names = (TestNames){
            .arena = scratch,
            .file = file,
            .config = options->config,
            .inputs = file->is_in_test_folder ? inputs_in_folder : inputs,
            .secrets = options->workdir.secrets,
        };
        test_names_start(&suite_run.names);
        suite_run.folder = NULL;
        suite_run.providers = providers_new(&suite_run, options->workdir.interrupt_fd);
        suite_run.states = str_table_new(scratch);
        suite_run.overwritten = overwritten_new(scratch);
        suite_run.own_ids = str_table_new(scratch);
        suite_run.cases = ARENA_ARRAY(scratch, TestCase, file->run_count);
        TestStatus status = run_file(&suite_run);
        worst = MAX(worst, status);
        arena_free(scratch);
    }
    suite_run.folder = NULL;
    if (is_interrupted(&suite_run))
        worst = TEST_ERROR;
    tell(&suite_run, (TestEvent){.kind = TEST_SUITE_ENDED, .status = worst});
    return worst;
}
