#include "tests/unit/unit.h"

#include "eval/eval.h"
#include "parser/parse.h"
#include "value/convert.h"
#include "value/json.h"
#include "value/limits.h"
#include "value/number.h"
#include "value/print.h"

enum {
    SEED = 20240229,
    ROUNDS = 2000,
};

typedef struct {
    Arena *arena;
    GRand *random;
    bool plain; /* only what the console prints in full, and as it is written */
} Maker;

static void release_random(void *random)
{
    g_rand_free(random);
}

static Maker maker_new(Arena *arena, bool plain)
{
    Maker maker = {arena, g_rand_new_with_seed(SEED), plain};
    arena_defer(arena, release_random, maker.random);
    return maker;
}

static int below(const Maker *maker, int limit)
{
    return g_rand_int_range(maker->random, 0, limit);
}

static const Value *random_string(const Maker *maker)
{
    static const Str pieces[] = {
        STR_INIT("a"),      STR_INIT(" "),  STR_INIT("\""), STR_INIT("\\"),
        STR_INIT("\t"),     STR_INIT("é"),  STR_INIT("🚀"),  STR_INIT("\u0301"),
        STR_INIT("\u2028"), STR_INIT("{"),  STR_INIT("<"),  STR_INIT("$"),
        STR_INIT("%"),      STR_INIT("\n"), STR_INIT("\0"), STR_INIT("\x1b"),
    };
    const int plain_pieces = 11;
    GString *text = g_string_new(NULL);
    for (int length = below(maker, 8); length > 0; length--)
        str_append(text,
                   pieces[below(maker, maker->plain ? plain_pieces : (int)G_N_ELEMENTS(pieces))]);
    return value_string(maker->arena, str_take(maker->arena, text));
}

static const Value *random_number(const Maker *maker)
{
    Arena *arena = maker->arena;
    int digits = below(maker, 2000000) - 1000000;
    int exponent = below(maker, 2) ? 0 : below(maker, 120) - 60;
    const Value *number = number_parse(arena, str_printf(arena, "%de%d", digits, exponent));
    return below(maker, 3) ? number
                           : number_divide(arena, number, value_int(arena, 1 + below(maker, 99)));
}

static Str printed(Arena *arena, const Value *value)
{
    GString *out = g_string_new(NULL);
    value_print(out, value, 0);
    return str_take(arena, out);
}

/* The console leaves out the type of a null collection, and of an empty one's elements. Alone they
 * print the same when read back, but they no longer fit their neighbours in a collection. */
static bool prints_all_types(Arena *arena, const Value *value)
{
    const char *text = printed(arena, value).ptr;
    return value->length == 0 ||
           !(strstr(text, "/*") || strstr(text, "([])") || strstr(text, "({})"));
}

static const Value *random_value(const Maker *maker, int depth);

/* A tuple or an object, or if its items allow, perhaps a list, set or map. */
static const Value *random_collection(const Maker *maker, int depth)
{
    Arena *arena = maker->arena;
    size_t count = (size_t)below(maker, 4);
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    Entry *entries = ARENA_ARRAY(arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = i && below(maker, 3) == 0 ? items[0] : random_value(maker, depth - 1);
        entries[i] = (Entry){value_text(random_string(maker)), items[i]};
    }
    const Value *value =
        below(maker, 2) ? value_tuple(arena, items, count) : value_object(arena, entries, count);
    const Type *types[] = {&type_dynamic, &type_dynamic_list, &type_dynamic_set, &type_dynamic_map};
    const Value *converted = value_convert(arena, value, types[below(maker, 4)], NULL);
    return converted && (!maker->plain || prints_all_types(arena, converted)) ? converted : value;
}

static const Value *random_value(const Maker *maker, int depth)
{
    switch (below(maker, depth > 0 ? 9 : 4)) {
    case 0:
        return random_string(maker);
    case 1:
        return random_number(maker);
    case 2:
        return value_bool(below(maker, 2));
    case 3:
        return value_null(maker->arena, below(maker, 2) ? &type_dynamic : &type_number);
    default:
        return random_collection(maker, depth);
    }
}

static const Value *read_back(Arena *arena, Str text, bool prov)
{
    Diags diags = {0};
    Evaluator ev = {arena, &diags, &(Host){arena, PHASE_CONSOLE}};
    const Value *value =
        eval_expr(&ev, parse_expression(arena, source_new(arena, "printed", text), prov, &diags));
    if (diags.error_count)
        fail_msg("%s in %.*s", diags.items[0]->summary, STR_ARG(text));
    diags_clear(&diags);
    return value;
}

static void test_printed_values_read_back(void **state)
{
    Maker maker = maker_new(*state, true);
    for (int i = 0; i < ROUNDS; i++) {
        Str text = printed(*state, random_value(&maker, 3));
        assert_str(printed(*state, read_back(*state, text, false)), text.ptr);
    }
}

static void test_quoted_strings_read_back_in_both_dialects(void **state)
{
    Maker maker = maker_new(*state, false);
    for (int i = 0; i < ROUNDS * 4; i++) {
        const Value *string = random_string(&maker);
        GString *out = g_string_new(NULL);
        print_quoted(out, value_text(string));
        Str quoted = str_take(*state, out);
        if (!value_identical(read_back(*state, quoted, i % 2), string))
            fail_msg("%s reads back as something else", quoted.ptr);
    }
}

static void test_numbers_read_back_exactly(void **state)
{
    Maker maker = maker_new(*state, false);
    for (int i = 0; i < ROUNDS; i++) {
        const Value *number = random_number(&maker);
        assert_int_equal(number_compare(number_parse(*state, number_text(*state, number)), number),
                         0);

        double real = g_rand_double(maker.random) * 1e6;
        Str text = number_text(*state, number_from_double(*state, real));
        assert_true(g_ascii_strtod(text.ptr, NULL) == real);
        assert_in_range(text.len, 1, strlen("0.") + 17);
    }
}

static const Json *reparse(Arena *arena, GString *text)
{
    JsonError error;
    const Json *json = json_parse(arena, str_take(arena, text), &error);
    assert_non_null(json);
    return json;
}

static void test_json_round_trips(void **state)
{
    Arena *arena = *state;
    Maker maker = maker_new(arena, false);
    for (int i = 0; i < ROUNDS; i++) {
        const Value *value = random_value(&maker, 3);
        JsonWriter content = {g_string_new(NULL)};
        JsonWriter shape = {g_string_new(NULL)};
        value_to_json(&content, value);
        type_to_json(&shape, value->type);

        const Type *type = type_from_json(arena, reparse(arena, shape.out));
        const Value *loose = value_from_json(arena, reparse(arena, content.out));
        const Value *back = value_convert(arena, loose, type, NULL);
        if (!back || !value_identical(back, value))
            fail_msg("%s does not come back", printed(arena, value).ptr);
    }
}

/* Freeing the scratch arena wipes it, so whatever still pointed there would print differently. */
static void test_kept_values_outlive_their_arena(void **state)
{
    Maker maker = maker_new(*state, false);
    const Value *previous = NULL;
    for (int i = 0; i < ROUNDS; i++) {
        maker.arena = arena_new();
        const Value *value = random_value(&maker, 3);
        if (i % 5 == 0)
            value = value_mark(maker.arena, value);
        Str text = printed(*state, value);
        Str type = type_syntax(*state, value->type);
        const Value *kept = value_keep_like(*state, maker.arena, value, i % 2 ? previous : NULL);
        arena_free(maker.arena);
        assert_true(str_equal(printed(*state, kept), text));
        assert_true(str_equal(type_syntax(*state, kept->type), type));
        previous = kept;
    }
}

static const Value *pair(Arena *arena, const Value *first, const Value *second)
{
    const Value *items[] = {first, second};
    return value_tuple(arena, arena_copy(arena, items, sizeof items), 2);
}

static void test_shared_parts_are_counted_each_time_and_kept_once(void **state)
{
    Arena *scratch = arena_new();
    const Value *value = value_int(scratch, 1);
    for (int i = 1; i <= 60; i++) {
        value = pair(scratch, value, value);
        assert_int_equal(limit_value(value) != NULL, i >= 23);
    }
    value_keep(*state, scratch, value);
    assert_in_range(arena_used(*state), 1, 2 * arena_used(scratch));
    arena_free(scratch);
}

static const Value *numbers_up_to(Arena *arena, size_t count)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = value_int(arena, (int64_t)i);
    return value_list(arena, &type_number, items, count);
}

static void test_a_large_value_is_kept_where_it_is_but_not_with_much_garbage(void **state)
{
    Arena *scratch = arena_new();
    const Value *large = numbers_up_to(scratch, 50000);
    assert_ptr_equal(value_keep_last(*state, scratch, large), large);
    assert_true(arena_owns(*state, large));
    assert_int_equal(arena_used(scratch), 0);

    size_t used = arena_used(*state);
    numbers_up_to(scratch, 50000);
    const Value *small = value_keep_last(*state, scratch, numbers_up_to(scratch, 10));
    assert_in_range(arena_used(*state) - used, 1, 1000);
    arena_free(scratch);

    assert_int_equal(large->items[49999]->integer, 49999);
    assert_int_equal(small->items[9]->integer, 9);
}

static void test_a_model_lends_what_is_the_same(void **state)
{
    Arena *scratch = arena_new();
    const char *texts[] = {"{ id = 1, tags = { a = \"x\" } }", "{ id = 2, tags = { a = \"x\" } }",
                           "{ id = 3, tags = { a = sensitive(\"x\") } }"};
    const Value *kept[3] = {NULL};
    for (size_t i = 0; i < 3; i++)
        kept[i] =
            value_keep_like(*state, scratch, read_back(scratch, str_of(texts[i]), false), kept[0]);
    arena_free(scratch);

    assert_ptr_equal(kept[1]->type, kept[0]->type);
    assert_ptr_equal(kept[1]->keys, kept[0]->keys);
    assert_ptr_equal(kept[1]->items[1], kept[0]->items[1]);
    assert_str(value_brief(*state, kept[2], 80), "{ id = 3, tags = { a = (sensitive value) } }");
}

static void test_marks_follow_paths(void **state)
{
    const Value *model =
        read_back(*state, STR("{ a = [1, sensitive(2)], b = sensitive(3) }"), false);
    const Value *plain = read_back(*state, STR("tomap({ a = [4, 5], c = [6, 7] })"), false);
    const Value *marked = value_mark_like(*state, plain, model);
    assert_str(value_brief(*state, marked, 80), "{ a = [4, (sensitive value)], c = [6, 7] }");
    assert_true(value_identical(marked, plain));
    assert_false(value_same_marks(marked, model));
    assert_true(
        value_same_marks(value_mark_like(*state, value_unmark_deep(*state, model), model), model));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_printed_values_read_back),
        ARENA_TEST(test_quoted_strings_read_back_in_both_dialects),
        ARENA_TEST(test_numbers_read_back_exactly),
        ARENA_TEST(test_json_round_trips),
        ARENA_TEST(test_kept_values_outlive_their_arena),
        ARENA_TEST(test_shared_parts_are_counted_each_time_and_kept_once),
        ARENA_TEST(test_a_large_value_is_kept_where_it_is_but_not_with_much_garbage),
        ARENA_TEST(test_a_model_lends_what_is_the_same),
        ARENA_TEST(test_marks_follow_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
