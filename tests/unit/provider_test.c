/* The engine against a provider that does what no built-in type does: every call is slow, reads
 * wait for each other, and a failed apply leaves an object behind. */
#include "tests/unit/scratch.h"

#include "config/validate.h"
#include "engine/apply/apply.h"
#include "engine/catalog.h"
#include "engine/plan/planner.h"
#include "providers/provider.h"

#include <stdatomic.h>

enum {
    MACHINE_COUNT = 3,
    PATIENCE_MS = 20000,
};

static atomic_int reads_started;
static bool apply_fails;

static bool always(const ProviderCall *call)
{
    (void)call;
    return true;
}

static void read_together(ProviderCall *call, int cancel_fd)
{
    (void)cancel_fd;
    reads_started++;
    for (int waited = 0; reads_started < MACHINE_COUNT && waited < PATIENCE_MS; waited++)
        g_usleep(1000);
    if (reads_started < MACHINE_COUNT)
        diag_error(call->diags, NO_SPAN, "A read waited alone");
    else
        call->result = call->prior;
}

static void plan_as_proposed(ProviderCall *call, int cancel_fd)
{
    (void)cancel_fd;
    call->result = call->proposed;
}

static void apply_machine(ProviderCall *call, int cancel_fd)
{
    (void)cancel_fd;
    const Value *id = value_string(call->arena, apply_fails ? STR("half") : STR("whole"));
    if (apply_fails)
        diag_error(call->diags, NO_SPAN, "The cloud gave up");
    if (call->proposed || apply_fails)
        call->result =
            value_with(call->arena, call->proposed ? call->proposed : call->prior, STR("id"), id);
    else
        call->result = value_null(call->arena, &type_dynamic);
}

static const Provider cloud = {
    .is_slow = always,
    .read = read_together,
    .plan = plan_as_proposed,
    .apply = apply_machine,
};

static const Field machine_fields[] = {
    {"size", &type_number, FIELD_OPTIONAL},
    {"id", &type_string, FIELD_COMPUTED},
    {0},
};

static const ResourceType machine = {
    .schema = {.name = "machine", .fields = machine_fields},
    .source = TERRAFORM_SOURCE,
    .has_effect = true,
    .provider = &cloud,
};

static void ignore_event(Reporter *reporter, const Event *event)
{
    (void)reporter;
    (void)event;
}

typedef struct {
    Action action; /* that the plan had for the first machine */
    Str error;     /* the first, or empty */
    size_t recorded;
    bool tainted; /* these two are of the first recorded machine */
    Str id;
} Outcome;

static Outcome outcome_of(Arena *arena, const Plan *plan, const Diags *diags)
{
    Diags dropped = {0};
    State *state = state_open(arena, &(StateOptions){0}, &dropped);
    assert_non_null(state);
    Outcome outcome = {
        .action = plan->changes[0].action,
        .error = diags->count ? str_copy(arena, str_of(diags->items[0]->summary)) : STR(""),
    };
    const Object **objects = state_objects(state, arena, &outcome.recorded);
    if (outcome.recorded) {
        outcome.tainted = objects[0]->tainted;
        outcome.id = str_copy(arena, value_text(value_get(objects[0]->value, STR("id"))));
    }
    state_close(state);
    return outcome;
}

/* Plans and applies `count` machines of that size, and reads the state back from its file. */
static Outcome converge(Arena *arena, int count, int size, bool fails)
{
    reads_started = 0;
    apply_fails = fails;
    Str text =
        str_printf(arena, "resource \"machine\" \"m\" {\ncount = %d\nsize = %d\n}\n", count, size);
    assert_true(g_file_set_contents("main.tf", text.ptr, (gssize)text.len, NULL));

    Catalog catalog = engine_catalog;
    catalog.resources = (const ResourceType *const[]){&machine, NULL};
    Diags diags = {0};
    Host host = {.arena = arena};
    Run run = {
        .arena = arena,
        .diags = &diags,
        .config = config_load(arena, &(LoadOptions){.catalog = &catalog}, &diags),
        .state = state_open(arena, &(StateOptions){.writing = true, .operation = "test"}, &diags),
        .host = &host,
        .runner = runner_new(),
        .parallelism = MACHINE_COUNT,
        .interrupt_fd = -1,
        .cwd = STR("."),
    };
    run.steps = steps_new(&(StepsOptions){.arena = arena, .host = &host, .state = run.state});
    PlanOptions options = {
        .refresh = true,
        .inputs = value_object(arena, NULL, 0),
        .settled = config_validate(arena, run.config, &diags),
    };
    const Plan *plan = plan_make(&run, &options);
    assert_non_null(plan);
    assert_int_equal(apply_plan(&run, plan, &(Reporter){ignore_event}, &(Tally){0}), !fails);

    runner_free(run.runner);
    steps_free(run.steps);
    state_close(run.state);
    Outcome outcome = outcome_of(arena, plan, &diags);
    diags_clear(&diags);
    return outcome;
}

static void refreshes_run_side_by_side(void **state)
{
    scratch_enter(":");
    assert_int_equal(converge(*state, MACHINE_COUNT, 1, false).action, ACTION_CREATE);
    assert_int_equal(converge(*state, MACHINE_COUNT, 1, false).action, ACTION_NONE);
    assert_int_equal(reads_started, MACHINE_COUNT);

    /* Those of objects that are to be removed do too. */
    Outcome removed = converge(*state, 0, 1, false);
    assert_int_equal(removed.action, ACTION_DELETE);
    assert_int_equal(removed.recorded, 0);
    assert_int_equal(reads_started, MACHINE_COUNT);
    scratch_leave();
}

static void a_half_made_object_is_recorded_as_tainted(void **state)
{
    scratch_enter(":");
    Outcome failed = converge(*state, MACHINE_COUNT, 1, true);
    assert_str(failed.error, "The cloud gave up");
    assert_int_equal(failed.recorded, MACHINE_COUNT);
    assert_true(failed.tainted);
    assert_str(failed.id, "half");

    Outcome replaced = converge(*state, MACHINE_COUNT, 1, false);
    assert_int_equal(replaced.action, ACTION_DELETE_THEN_CREATE);
    assert_false(replaced.tainted);
    assert_str(replaced.id, "whole");
    scratch_leave();
}

static void a_failed_update_or_destroy_records_what_is_left(void **state)
{
    for (int count = 0; count <= MACHINE_COUNT; count += MACHINE_COUNT) {
        scratch_enter(":");
        converge(*state, MACHINE_COUNT, 1, false);
        Outcome failed = converge(*state, count, 2, true);
        assert_int_equal(failed.action, count ? ACTION_UPDATE : ACTION_DELETE);
        assert_str(failed.error, "The cloud gave up");
        assert_int_equal(failed.recorded, MACHINE_COUNT);
        assert_false(failed.tainted);
        assert_str(failed.id, "half");
        scratch_leave();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(refreshes_run_side_by_side),
        ARENA_TEST(a_half_made_object_is_recorded_as_tainted),
        ARENA_TEST(a_failed_update_or_destroy_records_what_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
