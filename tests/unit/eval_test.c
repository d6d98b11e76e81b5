#include "tests/unit/unit.h"

#include "eval/pass.h"
#include "parser/parse.h"
#include "value/print.h"

/* A scope in which count.index is `index`, var.secret is sensitive, and any other name a list. */
typedef struct {
    Scope scope;
    Arena *arena;
    Host host;
    Diags diags;
    int64_t index;
    int lookups; /* of those other names */
    GString *seen;
} Fixture;

static const Expr *parse(Fixture *fixture, const char *text)
{
    const Source *source = source_new(fixture->arena, "test", str_of(text));
    const Expr *expr = parse_expression(fixture->arena, source, true, &fixture->diags);
    assert_int_equal(fixture->diags.count, 0);
    return expr;
}

static const Value *resolve(Scope *scope, Evaluator *ev, const Reference *reference)
{
    Fixture *fixture = (Fixture *)scope;
    if (reference->kind == REFERENCE_COUNT)
        return value_int(ev->arena, fixture->index);
    if (str_is(reference->name, "secret"))
        return value_mark(ev->arena, value_string(ev->arena, STR("pw")));
    fixture->lookups++;
    return eval_expr(&(Evaluator){fixture->arena, ev->diags},
                     parse(fixture, "[\"c\", \"a\", \"b\"]"));
}

static void note_secret(void *context, const Value *value)
{
    Fixture *fixture = context;
    Str text = value_brief(fixture->arena, value_unmark_deep(fixture->arena, value), 80);
    g_string_append_printf(fixture->seen, "%s ", text.ptr);
}

static int set_up(void **state)
{
    Arena *arena = arena_new();
    Fixture *fixture = ARENA_NEW(arena, Fixture);
    *fixture = (Fixture){{resolve}, arena, {arena, PHASE_APPLY}, .seen = g_string_new(NULL)};
    fixture->host.context = fixture;
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    diags_clear(&fixture->diags);
    g_string_free(fixture->seen, TRUE);
    arena_free(fixture->arena);
    return 0;
}

/* The values of three instances that share a cache, each made in an arena of its own. */
static Str instances(Fixture *fixture, const char *text)
{
    const Expr *expr = parse(fixture, text);
    EvalCache *cache = eval_cache_new(fixture->arena);
    GString *out = g_string_new(NULL);
    fixture->lookups = 0;
    for (fixture->index = 0; fixture->index < 3; fixture->index++) {
        Evaluator ev = {arena_new(), &fixture->diags, &fixture->host, &fixture->scope, cache};
        g_string_append(out, fixture->index ? " " : "");
        str_append(out, value_brief(ev.arena, eval_expr(&ev, expr), 80));
        arena_free(ev.arena);
    }
    return str_take(fixture->arena, out);
}

static void test_what_does_not_vary_is_computed_once(void **state)
{
    Fixture *fixture = *state;
    assert_str(instances(fixture, "element(sort(var.list), count.index)"), "\"a\" \"b\" \"c\"");
    assert_int_equal(fixture->lookups, 1);
    assert_str(instances(fixture, "[for s in var.list : upper(s)][count.index]"),
               "\"C\" \"A\" \"B\"");
    assert_int_equal(fixture->lookups, 1);
    assert_str(instances(fixture, "[for i in [0, 1] : slice(var.list, count.index, 3)[0]]"),
               "[\"c\", \"c\"] [\"a\", \"a\"] [\"b\", \"b\"]");
    assert_int_equal(fixture->lookups, 3);
}

static void test_what_varies_is_computed_each_time(void **state)
{
    Fixture *fixture = *state;
    assert_str(
        instances(fixture, "[for a in [1, 2] : [for b in [10] : [a + b, count.index]]][1][0]"),
        "[12, 0] [12, 1] [12, 2]");
    assert_str(instances(fixture, "[for a in [[1], [2]] : sum(a[*])]"), "[1, 2] [1, 2] [1, 2]");
    assert_str(instances(fixture, "length(distinct([for i in range(5) : uuid()]))"), "5 5 5");

    instances(fixture, "fileexists(var.list[0])");
    assert_int_equal(fixture->lookups, 3);
    fixture->host.phase = PHASE_PLAN;
    instances(fixture, "fileexists(var.list[0])");
    assert_int_equal(fixture->lookups, 1);
}

static void test_a_failure_is_not_cached(void **state)
{
    Fixture *fixture = *state;
    instances(fixture, "count.index == 2 ? upper([]) : \"fine\"");
    assert_int_equal(fixture->diags.error_count, 1);
}

static void assert_seen(Fixture *fixture, const char *text, const char *expected)
{
    g_string_truncate(fixture->seen, 0);
    instances(fixture, text);
    assert_string_equal(fixture->seen->str, expected);
}

static void test_secrets_and_what_is_made_of_them_are_seen(void **state)
{
    Fixture *fixture = *state;
    fixture->host.saw_sensitive = note_secret;
    assert_seen(fixture, "\"echo $<var.secret>\"", "\"pw\" \"pw\" ");
    assert_seen(fixture, "[upper(var.secret), upper(\"plain\")]", "\"pw\" \"PW\" ");
    assert_seen(fixture, "[for c in split(\"\", var.secret) : upper(c)]",
                "\"pw\" [\"p\", \"w\"] [\"p\", \"w\"] \"P\" \"W\" ");
}

static void note_reference(void *out, const Reference *reference)
{
    g_string_append_printf(out, "%.*s%s%s%.*s ", STR_ARG(span_text(reference->span)),
                           reference->indexed ? "[]" : "", reference->attribute.len ? ">" : "",
                           STR_ARG(reference->attribute));
}

static Str references(Fixture *fixture, const char *text)
{
    GString *out = g_string_new(NULL);
    references_walk(parse(fixture, text), NULL, note_reference, out);
    return str_take(fixture->arena, out);
}

static void test_references(void **state)
{
    assert_str(references(*state, "[module.m[var.i].out.x, module.m[*].a.b, module.m[0][1].c]"),
               "module.m[]>out var.i module.m[]>a module.m[] ");
    assert_str(references(*state, "[data.t.n.id, resource.t.n, self.id, data.t, hosts]"),
               "data.t.n>id resource.t.n self>id data>t hosts ");
    assert_str(
        references(*state,
                   "[for var in var.a : \"%{ for k, v in var.b }$<k><v>$<local.c>%{ endfor }\"]"),
        "var.a local.c ");
    assert_str(references(*state, "convert({ a = var.a, (b) = 1 }, map(string))"), "var.a b ");
}

/* Spending a whole budget takes seconds, so these start with most of it gone. */
static void assert_stops(Fixture *fixture, Pass *pass, const char *limit)
{
    const Expr *expr =
        parse(fixture, "try([for i in range(1000) : [for j in range(100) : [i, j]]], 0)");
    assert_true(value_is_error(pass_finish(pass, pass_eval(pass, expr))));
    assert_int_equal(fixture->diags.error_count, 1);
    assert_non_null(strstr(fixture->diags.items[0]->detail, limit));
    diags_clear(&fixture->diags);
}

static void test_budgets(void **state)
{
    Fixture *fixture = *state;
    Evaluator ev = {fixture->arena, &fixture->diags, &fixture->host};
    Pass pass = pass_start(&ev);
    g_unsetenv("HCLRUN_EXPRESSION_SECONDS");
    pass.spent = MAX_EVAL_SECONDS;
    pass.second--;
    assert_stops(fixture, &pass, "5 s of processor time");

    pass = pass_start(&ev);
    pass.memory_at_start -= MAX_EVAL_MEMORY - 100000;
    assert_stops(fixture, &pass, "1 GiB of memory");

    pass = pass_start(&ev);
    pass.memory_elsewhere = MAX_RUN_MEMORY;
    assert_stops(fixture, &pass, "2 GiB of memory");
}

/* An arena that claims to be full stands in for a run that holds 2 GiB. */
static void test_a_full_run_makes_only_small_values(void **state)
{
    Fixture *fixture = *state;
    Arena *scratch = arena_new();
    Evaluator ev = {scratch, &fixture->diags, &fixture->host};
    const Expr *large = parse(fixture, "range(1000)");
    assert_false(value_is_error(eval_expr(&ev, large)));

    fixture->host.arena->used += MAX_RUN_MEMORY;
    assert_false(value_is_error(eval_expr(&ev, parse(fixture, "[1 + 1, upper(\"a\")]"))));
    assert_true(value_is_error(eval_expr(&ev, large)));
    assert_non_null(strstr(fixture->diags.items[0]->detail, "2 GiB of memory"));
    arena_free(scratch);
}

static void test_waiting_takes_no_time(void **state)
{
    Fixture *fixture = *state;
    Evaluator ev = {fixture->arena, &fixture->diags, &fixture->host};
    Pass pass = pass_start(&ev);
    pass.cpu = (double)clock() / CLOCKS_PER_SEC;
    pass.second -= 3600;
    assert_false(value_is_error(pass_finish(&pass, pass_eval(&pass, parse(fixture, "abs(1)")))));
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_what_does_not_vary_is_computed_once),
        FIXTURE_TEST(test_what_varies_is_computed_each_time),
        FIXTURE_TEST(test_a_failure_is_not_cached),
        FIXTURE_TEST(test_secrets_and_what_is_made_of_them_are_seen),
        FIXTURE_TEST(test_references),
        FIXTURE_TEST(test_budgets),
        FIXTURE_TEST(test_a_full_run_makes_only_small_values),
        FIXTURE_TEST(test_waiting_takes_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
