/* Every member of a record, and the log of runs. With a connection string as its argument, it
 * tests PostgreSQL; otherwise SQLite. */
#include "tests/unit/scratch.h"

#include "engine/catalog.h"
#include "plan/plan_file.h"
#include "state/record.h"
#include "state/run_log.h"
#include "state/tfstate/tfstate.h"

static const char *conn_str;

static State *open_state(Arena *arena, const char *workspace, bool writing)
{
    StateOptions options = {
        .workspace = workspace, .conn_str = conn_str, .writing = writing, .skip_lock = true};
    Diags diags = {0};
    State *state = state_open(arena, &options, &diags);
    if (!state)
        fail_msg("%s", diags.items[0]->summary);
    return state;
}

static void commit(State *state)
{
    Diags diags = {0};
    if (!state_commit(state, &diags))
        fail_msg("%s: %s", diags.items[0]->summary, diags.items[0]->detail);
    diags_clear(&diags);
}

static const Value *decode(Arena *arena, const char *text)
{
    return value_decode(arena, json_parse(arena, str_of(text), &(JsonError){0}));
}

/* It has every member set. */
static Object full_object(Arena *arena, const char *address)
{
    static const Str keys[] = {{"ssh-ed25519 AAAA", 16}, {"ssh-rsa BBBB", 12}};
    static const Machine machine = {{"web:22", 6}, keys, G_N_ELEMENTS(keys)};
    static const Debt debt = {{"restart", 7}, {"file.env", 8}};
    StepRecord *steps = ARENA_ARRAY(arena, StepRecord, 2);
    steps[0] = (StepRecord){.key = STR("token"),
                            .status = STEP_DONE,
                            .digest = STR("digest"),
                            .captured = decode(arena, "{\"stdout\":[\"sensitive\",\"t\"]}"),
                            .once = ONCE_YES,
                            .removed = true,
                            .placement = STR("site"),
                            .machine = &machine};
    steps[1] = (StepRecord){.key = STR("#2"),
                            .status = STEP_DUE,
                            .digest = STR(""),
                            .observed = decode(arena, "{\"mode\":\"0644\"}"),
                            .debts = &debt,
                            .debt_count = 1};
    ProviderRecord *provider = ARENA_NEW(arena, ProviderRecord);
    *provider = (ProviderRecord){.config = STR("provider[\"example.invalid/a/cloud\"].west"),
                                 .schema_version = 3,
                                 .private_bytes = STR("\0\xff\n"),
                                 .identity = STR("{\"id\": \"m-1\"}"),
                                 .identity_version = 1,
                                 .raw_attributes = STR("{\"id\": \"m-1\", \"size\": 1.50}")};
    Object object = {
        .deposed = STR(""),
        .value = decode(arena, "{\"id\":\"m-1\",\"size\":1.5}"),
        .tainted = true,
        .create_before_destroy = true,
        .needs = keys,
        .need_count = 1,
        .steps = steps,
        .step_count = 2,
        .destroy_values = decode(arena, "{\"var.app\":[\"set\",\"a\"]}"),
        .facts = decode(arena, "{\"cpus\":2}"),
        .provider = provider,
    };
    assert_true(address_parse(arena, str_of(address), &object.address, &(Diags){0}));
    return object;
}

static void assert_holds(const Snapshot *snapshot, const Object *object)
{
    assert_non_null(snapshot);
    const Object *found = snapshot_find(snapshot, &object->address);
    assert_non_null(found);
    assert_true(record_equal(found, object));
}

static void assert_stored(Arena *arena, const char *workspace, const Object *object)
{
    State *state = open_state(arena, workspace, false);
    assert_holds(state_snapshot(state, arena), object);
    state_close(state);
}

static void every_member_survives_the_store_and_a_pull(void **context)
{
    Arena *arena = *context;
    /* Their rows lie among each other's unless the keys sort as they should. */
    static const char *const addresses[] = {"cloud_vm.a", "cloud_vm.a-b", "cloud_vm.a[\"\\t\"]"};
    State *state = open_state(arena, "members", true);
    Object objects[G_N_ELEMENTS(addresses)];
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++) {
        objects[i] = full_object(arena, addresses[i]);
        state_put(state, &objects[i]);
    }
    commit(state);

    GString *text = g_string_new(NULL);
    tfstate_write(text, &engine_catalog, state_snapshot(state, arena), STR(""));
    const Snapshot *pulled =
        tfstate_parse(arena, &engine_catalog, "pulled", str_take(arena, text), &(Diags){0});
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++) {
        assert_stored(arena, "members", &objects[i]);
        assert_holds(pulled, &objects[i]);
    }
    state_close(state);
}

static void every_member_survives_a_saved_plan(void **context)
{
    Arena *arena = *context;
    Object object = full_object(arena, "cloud_vm.a");
    Change change = {
        .address = object.address, .text = STR("cloud_vm.a"), .provider = object.provider};
    Plan plan = {
        .workspace = STR("default"),
        .lineage = STR(""),
        .inputs = decode(arena, "{}"),
        .changes = &change,
        .change_count = 1,
        .records = {.objects = (const Object *[]){&object}, .object_count = 1},
    };
    SavedPlan saved = {.plan = &plan};
    assert_true(plan_file_write("saved.plan", &saved, &(Diags){0}));
    assert_true(plan_file_read(arena, "saved.plan", &saved, &(Diags){0}));
    assert_holds(&saved.plan->records, &object);
    assert_true(provider_records_equal(saved.plan->changes[0].provider, object.provider));
}

static void steps_and_captures_come_and_go(void **context)
{
    Arena *arena = *context;
    State *state = open_state(arena, "edits", true);
    const Object full = full_object(arena, "cloud_vm.a");
    const StepRecord swapped[] = {full.steps[1], full.steps[0]};
    Object versions[] = {full, full, full, full, full};
    versions[1].steps = swapped;
    versions[2].step_count = 1;
    versions[3].step_count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        state_put(state, &versions[i]);
        commit(state);
        assert_stored(arena, "edits", &versions[i]);
    }
    state_close(state);
}

static void a_rival_without_the_lock_leaves_whole_records(void **context)
{
    Arena *arena = *context;
    State *state = open_state(arena, "rivals", true);
    Object object = full_object(arena, "cloud_vm.a");
    state_put(state, &object);
    commit(state);

    State *rival = open_state(arena, "rivals", true);
    state_remove(rival, &object);
    commit(rival);
    state_close(rival);

    StepRecord steps[] = {object.steps[0], object.steps[1]};
    steps[1].status = STEP_DONE;
    object.steps = steps;
    state_put(state, &object);
    commit(state);
    assert_stored(arena, "rivals", &object);
    state_close(state);
}

static void the_log_is_kept_apart_from_the_records(void **context)
{
    Arena *arena = *context;
    State *state = open_state(arena, "log", true);
    Object object = full_object(arena, "cloud_vm.a");
    state_put(state, &object);
    run_log_put(state, (RunLogEntry){STR("run/1"), STR("to be deleted")});
    run_log_put(state, (RunLogEntry){STR("step/1"), STR("of another prefix")});
    commit(state);
    run_log_put(state, (RunLogEntry){STR("run/1"), STR("")});
    run_log_put(state, (RunLogEntry){STR("run/é"), STR("to be replaced")});
    run_log_put(state, (RunLogEntry){STR("run/é"), STR("no JSON, which loading would refuse")});
    run_log_put(state, (RunLogEntry){STR("run/2"), STR("second")});
    commit(state);
    state_close(state);

    state = open_state(arena, "log", false);
    assert_int_equal(state_serial(state), 1);
    RunLogEntry *entries;
    size_t count;
    assert_true(run_log_read(state, arena, STR("run/"), &entries, &count, &(Diags){0}));
    assert_int_equal(count, 2);
    assert_str(entries[0].key, "run/2");
    assert_str(entries[1].body, "no JSON, which loading would refuse");
    state_close(state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_member_survives_the_store_and_a_pull),
        ARENA_TEST(every_member_survives_a_saved_plan),
        ARENA_TEST(steps_and_captures_come_and_go),
        ARENA_TEST(a_rival_without_the_lock_leaves_whole_records),
        ARENA_TEST(the_log_is_kept_apart_from_the_records),
    };
    conn_str = argc > 1 ? argv[1] : NULL;
    scratch_enter("true");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_leave();
    return failed;
}
