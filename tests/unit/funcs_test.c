/* What a console cannot show. The functions' results are tested in tests/expressions. */
#include "base/unicode.h"
#include "funcs/function.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

typedef struct {
    const Value *result;
    Failure failure;
} Outcome;

static Outcome call_with(Host *host, const char *name, const Value *const *given)
{
    Call call = {function_find(host, str_of(name)), host->arena, host, given};
    while (given[call.count])
        call.count++;
    const Value *result = function_call(&call);
    return (Outcome){result, call.failure};
}

#define CALL(host, name, ...) call_with((host), (name), (const Value *const[]){__VA_ARGS__, NULL})
#define TEXT(literal) value_string(*state, STR(literal))

static void every_entry_is_complete_and_found(void **state)
{
    Host host = {*state};
    for (const FunctionTopic *topic = function_topics; topic->title; topic++)
        for (const Function *function = topic->functions; function->name; function++) {
            Str prefixed = str_printf(*state, "core::%s", function->name);
            assert_ptr_equal(function_find(&host, prefixed), function);
            assert_ptr_equal(function_find(NULL, str_of(function->name)), function);
            assert_true(g_str_has_suffix(function->summary, "."));
            assert_int_equal(function->body != NULL, function->form == FORM_PLAIN);
        }
    assert_null(function_find(&host, STR("core::core::abs")));
}

static void assert_failure(Outcome outcome, FailureKind kind, size_t argument)
{
    assert_null(outcome.result);
    assert_int_equal(outcome.failure.kind, kind);
    assert_int_equal(outcome.failure.argument, argument);
}

static void a_failure_names_its_argument(void **state)
{
    Host host = {*state};
    const Value *null = value_null(*state, &type_dynamic);
    const Value *one = value_int(*state, 1);

    assert_failure(CALL(&host, "trim", TEXT("a")), FAILURE_TOO_FEW, 1);
    assert_failure(CALL(&host, "trim", one, one, one, one), FAILURE_TOO_MANY, 2);
    assert_failure(CALL(&host, "max", one, one, TEXT("a")), FAILURE_TYPE, 2);
    assert_failure(CALL(&host, "trim", one, null), FAILURE_ARGUMENT, 1);
    assert_failure(CALL(&host, "format", TEXT("%s %d"), one, TEXT("a")), FAILURE_ARGUMENT, 2);
    assert_failure(CALL(&host, "format", TEXT("%9999999d"), one), FAILURE_LIMIT, 0);
}

static void what_varies_is_unknown_until_apply(void **state)
{
    Host planning = {*state, PHASE_PLAN, .plan_time = 86400};
    Host applying = {*state, PHASE_APPLY};
    const Value *none = NULL;

    assert_false(value_is_known(CALL(&planning, "uuid", none).result));
    assert_true(value_is_known(CALL(&applying, "uuid", none).result));
    assert_str(value_text(CALL(&planning, "plantimestamp", none).result), "1970-01-02T00:00:00Z");
}

static void paths_start_from_the_hosts_folder(void **state)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const char *path = str_printf(*state, "%s/note", folder).ptr;
    assert_true(g_file_set_contents(path, "text", -1, NULL));
    Host host = {*state, .folder = folder};

    const Value *content = CALL(&host, "file", TEXT("absent/../note")).result;
    g_remove(path);
    g_rmdir(folder);
    assert_str(value_text(content), "text");
    assert_str(value_text(CALL(&host, "abspath", TEXT("note")).result), path);
}

static void patterns_work_past_the_cache(void **state)
{
    Host host = {*state};
    for (int i = 0; i < 1000; i++) {
        const Value *digits = value_string(*state, str_printf(*state, "%d", i % 500));
        assert_str(value_text(CALL(&host, "regex", digits, digits).result), digits->text);
    }
    assert_in_range(g_hash_table_size(host.matchers), 1, 499);
}

static void stray_bytes_are_found_and_replaced(void **state)
{
    assert_true(unicode_is_valid(STR("\0é\U0010ffff")));
    assert_int_equal(unicode_valid_length(STR("a long ASCII start\xed\xa0\x80")), 18);
    assert_int_equal(unicode_valid_length(STR("é\xc0\x80")), 2);
    assert_str(unicode_repair(*state, STR("a\xffé\xc3")), "a\ufffdé\ufffd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_entry_is_complete_and_found),
        ARENA_TEST(a_failure_names_its_argument),
        ARENA_TEST(what_varies_is_unknown_until_apply),
        ARENA_TEST(paths_start_from_the_hosts_folder),
        ARENA_TEST(patterns_work_past_the_cache),
        ARENA_TEST(stray_bytes_are_found_and_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
