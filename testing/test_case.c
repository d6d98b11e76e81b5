#include "testing/test_case.h"

#include "config/validate.h"
#include "config/workspace.h"
#include "engine/apply/apply.h"
#include "engine/catalog.h"
#include "engine/recorded_scope.h"
#include "testing/expected.h"
#include "workdir/known_secrets.h"

/* A plan or an apply, and what it has opened. */
typedef struct {
    TestCase *test;
    Workdir workdir;
    Diags found; /* by the engine, before it is sifted */
    Diags diags;
    TestEvent end;
} Session;

static TestHosts hosts_of(const TestCase *test)
{
    return test->run->hosts != HOSTS_UNSTATED ? test->run->hosts : test->options->hosts;
}

static void tell(const TestCase *test, TestEvent event)
{
    TestListener *listener = test->options->listener;
    event.file = test->names->file;
    event.run = test->run;
    event.config = test->config;
    listener->hear(listener, &event);
}

/* The file holds only what the test has really made, so that whoever destroys what a killed test
 * has left, knowing nothing of the test, takes nothing else. */
static bool is_withheld(void *context, const Object *object)
{
    const TestState *state = context;
    Arena *scratch = arena_new();
    Str address = address_text(scratch, &object->address);
    const ResourceType *type = object->provider ? NULL : engine_type_at(&object->address);
    const Value *file =
        type && type->written_file ? value_get(object->value, str_of(type->written_file)) : NULL;
    bool withheld = g_hash_table_contains(state->borrowed.addresses, &address) ||
                    mock_objects_have(state->mock_objects, object->value) ||
                    (file && value_is_present(file) &&
                     overwritten_has(state->overwritten, str_copy(scratch, value_text(file)).ptr));
    arena_free(scratch);
    return withheld;
}

/* The state is opened directly, since a backend block speaks of the real one. */
static bool session_open(Session *session, TestCase *test)
{
    Workdir *workdir = &session->workdir;
    *session = (Session){.test = test};
    *workdir = (Workdir){
        .arena = test->names->arena,
        .diags = &session->found,
        .options = test->options->workdir,
        .config = test->config,
    };
    workdir->options.reaches_only_loopback = hosts_of(test) != HOSTS_REAL;
    workdir->options.download_guard = overwritten_guard(test->state->overwritten);
    StateOptions options = {
        .path = test->state->path,
        .writing = true,
        .operation = "test",
        .is_withheld = is_withheld,
        .withheld_context = test->state,
    };
    if (!test->state->state)
        test->state->state = state_open(workdir->arena, &options, &session->diags);
    workdir->state = test->state->state;
    workdir->backend.arena = workdir->arena;
    workdir->backend.state = workdir->state;
    return workdir->state;
}

static void session_close(Session *session)
{
    session->workdir.backend.state = NULL; /* later runs need what its file lacks */
    workdir_close(&session->workdir);
    session->end.diags = &session->diags;
    tell(session->test, session->end);
    diags_clear(&session->found);
    diags_clear(&session->diags);
}

/* The configuration's warnings have been shown once, before any test. */
static bool load(Session *session, ProviderFinder *providers)
{
    TestCase *test = session->test;
    Arena *arena = test->names->arena;
    Diags *diags = &session->diags;
    LoadOptions options = test->options->workdir.load;
    options.providers = providers;
    options.root_path = test->run->module_path;
    options.workspace = DEFAULT_WORKSPACE;
    options.recorded_providers =
        backend_recorded_providers(&session->workdir.backend, &options.recorded_provider_count);
    test->mocks = (Mocks){
        .arena = arena,
        .run = test->run,
        .hosts = hosts_of(test),
        .made = test->state->mock_objects,
        .write_guard = overwritten_guard(test->state->overwritten),
    };
    mocks_prepare(&test->mocks, test->names, &options);

    Diags own = {0};
    Config *config = config_load(arena, &options, &own);
    session->workdir.config = test->config = config;
    if (own.error_count == 0 && mocks_install(&test->mocks, config, diags))
        test->settled = config_validate(arena, config, &own);
    if (own.error_count)
        diags_append(diags, &own);
    diags_clear(&own);
    return diags->error_count == 0;
}

static bool prepare(Session *session)
{
    TestCase *test = session->test;
    return load(session, test->providers) &&
           test_run_check(test->names->arena, test->run, test->config, &session->diags) &&
           run_names_start(&test->run_names, test->names, test->run, test->config, &session->diags);
}

static Plan *make_plan(Session *session, PlanOptions options)
{
    TestCase *test = session->test;
    Workdir *workdir = &session->workdir;
    workdir_run(workdir);
    workdir->run.overridden_outputs = mocks_module_outputs;
    workdir->run.overrides = &test->mocks;
    workdir->run.mock_facts = test->mocks.facts;
    options.inputs = test->run_names.inputs;
    options.settled = test->settled;
    options.root = &workdir->planned;
    Plan *plan = plan_make(&workdir->run, &options);
    if (plan)
        known_secrets_add_plan(workdir->options.secrets, plan);
    return plan;
}

static bool apply(Session *session, const Plan *plan)
{
    Workdir *workdir = &session->workdir;
    Tally done;
    bool ok = apply_plan(&workdir->run, plan, &session->test->options->listener->steps, &done);
    known_secrets_add_state(workdir->options.secrets, workdir->state);
    return ok;
}

/* `recorded` is NULL after a plan. An output that has failed as expected is unknown. */
static const Value *outputs_of(Arena *arena, const ModuleInstance *root, const Value *recorded)
{
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < root->module->decl_count; i++) {
        const Decl *decl = root->module->decls[i];
        if (decl->kind != DECL_OUTPUT)
            continue;
        const Value *value = recorded ? value_get(recorded, decl->name) : root->slots[i].value;
        if (!value || value_is_error(value))
            value = (recorded ? value_null : value_unknown)(arena, &type_dynamic);
        ARENA_APPEND(arena, entries, count, ((Entry){decl->name, value}));
    }
    return value_object(arena, entries, count);
}

static TestStatus only_plan(Session *session, Expectations *expectations)
{
    TestCase *test = session->test;
    Workdir *workdir = &session->workdir;
    session->end.plan = make_plan(session, test->run->plan);
    if (session->end.plan && !test->run->plan.target_count)
        checks_report_unknown(workdir->planned, &session->found);
    expectations_sift(expectations, &session->found, true, &session->diags);
    if (session->diags.error_count || !expectations_are_met(expectations, &session->diags))
        return TEST_ERROR;
    test->run_names.root = workdir->planned;
    test->run_names.outputs = outputs_of(workdir->arena, workdir->planned, NULL);
    return TEST_PASS;
}

static void report_early_failure(Session *session, Expectations *expectations)
{
    diags_append(&session->diags, &session->found);
    Diags unexpected = {0};
    expectations_sift(expectations, &session->found, false, &unexpected);
    if (unexpected.error_count == 0)
        diag_hint(diag_warning(&session->diags, session->test->run->block->header,
                               "Expected failure while planning"),
                  "It has kept the run from applying. To test for it, write command = plan.");
    diags_clear(&unexpected);
}

static TestStatus plan_and_apply(Session *session, Expectations *expectations)
{
    TestCase *test = session->test;
    Workdir *workdir = &session->workdir;
    Plan *plan = make_plan(session, test->run->plan);
    if (!plan) {
        report_early_failure(session, expectations);
        return TEST_ERROR;
    }
    expectations_sift(expectations, &session->found, false, &session->diags);
    if (!borrowed_protect(&test->state->borrowed, &test->mocks, plan, &session->diags))
        return TEST_ERROR;
    test->has_applied = true;
    apply(session, plan);
    expectations_sift(expectations, &session->found, true, &session->diags);
    session->end.state = state_snapshot(workdir->state, workdir->arena);
    borrowed_note_own(&test->state->borrowed, workdir->arena, session->end.state);
    if (session->diags.error_count)
        return TEST_ERROR;

    RecordedScope recorded = {
        .run = &workdir->run, .inputs = test->run_names.inputs, .records = session->end.state};
    test->run_names.root = recorded_scope_root(&recorded);
    test->run_names.outputs =
        outputs_of(workdir->arena, test->run_names.root, state_outputs(workdir->state));
    return expectations_are_met(expectations, &session->diags) ? TEST_PASS : TEST_FAIL;
}

static TestStatus judge(Session *session, const Condition *assertion)
{
    TestCase *test = session->test;
    Diags *diags = &session->diags;
    Evaluator ev = run_names_evaluator(&test->run_names, diags);
    Span span = assertion->condition->span;
    CheckStatus status = condition_judge(&ev, assertion);
    if (status == CHECK_PASS || status == CHECK_ERROR)
        return status == CHECK_PASS ? TEST_PASS : TEST_ERROR;

    if (status == CHECK_FAIL) {
        condition_explain_failure(&ev, assertion, diag_error(diags, span, "Test assertion failed"));
    } else {
        Diag *diag = diag_error(diags, span, "Unknown condition value");
        diag_detail(diag, "%s",
                    test->run->applies ? "It rests on something that this run has not made."
                                       : "It rests on something that only an apply can tell.");
        if (!test->run->applies)
            diag_hint(diag, "Use command = apply, or give the value in an override with "
                            "override_during = plan.");
    }
    tell(test, (TestEvent){.kind = TEST_ASSERTION_FAILED,
                           .diags = diags,
                           .names = &test->run_names,
                           .condition = assertion->condition});
    return status == CHECK_FAIL ? TEST_FAIL : TEST_ERROR;
}

static TestStatus perform(Session *session)
{
    TestCase *test = session->test;
    const TestRun *run = test->run;
    Expectations expectations = expectations_new(test->names->arena, run, test->config);
    TestStatus status = (run->applies ? plan_and_apply : only_plan)(session, &expectations);
    if (status == TEST_ERROR)
        return status;
    g_hash_table_insert(test->names->outputs, (Str *)&run->name, (Value *)test->run_names.outputs);
    for (size_t i = 0; i < run->assertions.count; i++) {
        TestStatus own = judge(session, &run->assertions.items[i]);
        status = MAX(status, own);
    }
    return status;
}

TestStatus test_case_run(TestCase *test)
{
    Session session;
    TestStatus status =
        session_open(&session, test) && prepare(&session) ? perform(&session) : TEST_ERROR;
    session.end.kind = TEST_RUN_ENDED;
    session.end.status = status;
    session_close(&session);
    return status;
}

/* prevent_destroy guards real objects, and would leave a test's behind. */
static void allow_destroy(const Config *config)
{
    for (size_t i = 0; i < config->decl_count; i++) {
        if (config->decls[i]->kind == DECL_RESOURCE)
            config->decls[i]->resource->lifecycle.prevent_destroy = false;
    }
}

/* The configuration is loaded once more, since an interrupt stops the run's providers for good. */
static const Plan *plan_clean_up(Session *session, ProviderFinder *providers)
{
    if (!load(session, providers))
        return NULL;
    diags_clear(&session->diags); /* the run has given the warnings */
    allow_destroy(session->test->config);
    session->workdir.options.interrupt_fd = -1;
    Plan *plan = make_plan(session, (PlanOptions){.mode = PLAN_DESTROY, .refresh = true});
    if (plan)
        borrowed_protect(&session->test->state->borrowed, &session->test->mocks, plan,
                         &session->diags);
    return plan;
}

static const Snapshot *leftovers(Arena *arena, TestState *state)
{
    Snapshot left = *state_snapshot(state->state, arena);
    size_t count = 0;
    for (size_t i = 0; i < left.object_count; i++) {
        if (!is_withheld(state, left.objects[i]))
            left.objects[count++] = left.objects[i];
    }
    left.object_count = count;
    return arena_copy(arena, &left, sizeof left);
}

bool test_case_clean_up(TestCase *test, ProviderFinder *providers)
{
    Session session;
    const Plan *plan = session_open(&session, test) ? plan_clean_up(&session, providers) : NULL;
    bool is_clean = plan && apply(&session, plan);
    diags_append(&session.diags, &session.found);
    session.end =
        (TestEvent){.kind = TEST_RUN_CLEANED, .status = is_clean ? TEST_PASS : TEST_ERROR};
    if (!is_clean && session.workdir.state) {
        session.end.state = leftovers(test->names->arena, test->state);
        session.end.state_path = test->state->path;
    }
    session_close(&session);
    return is_clean;
}
