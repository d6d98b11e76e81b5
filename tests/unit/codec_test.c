#include "state/codec.h"
#include "tests/unit/unit.h"
#include "value/limits.h"
#include "value/number.h"

#include <math.h>

static const Value *decode(Arena *arena, Str text)
{
    const Json *json = json_parse(arena, text, &(JsonError){0});
    assert_non_null(json);
    return value_decode(arena, json);
}

static Str encode(Arena *arena, const Value *value)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    value_encode(&json, value);
    return str_take(arena, json.out);
}

/* States hold these spellings, so none may change. */
static void each_spelling_reads_back(void **state)
{
    static const char *const spellings[] = {
        "null",
        "true",
        "-12",
        "0.1",
        "123456789012345678901234567890",
        "\"a\\u0000é\"",
        "{}",
        "{\"\":1,\"a\":[\"tuple\"]}",
        "[\"tuple\",1,\"a\",null]",
        "[\"list\",\"a\",[\"null\",\"string\"],[\"sensitive\",\"b\"]]",
        "[\"sensitive\",[\"set\",1,2]]",
        "[\"map\",{\"a\":[\"empty\",[\"list\",\"bool\"]]}]",
        "[\"empty\",[\"map\",\"dynamic\"]]",
        "[\"empty\",[\"set\",[\"object\",{\"a\":\"number\"}]]]",
        "[\"sensitive\",[\"unknown\",[\"tuple\",[\"string\"]]]]",
        "[\"sensitive\",null]",
        "[\"number\",\"0.1\",53]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        const Value *value = decode(*state, str_of(spellings[i]));
        if (!value)
            fail_msg("%s is refused", spellings[i]);
        assert_str(encode(*state, value), spellings[i]);
    }
}

static void numbers_keep_every_bit(void **state)
{
    const Value *numbers[] = {
        number_from_double(*state, 1e300),
        number_from_double(*state, 1.0 / 3),
        number_from_double(*state, -INFINITY),
        number_divide(*state, value_int(*state, 1), value_int(*state, 3)),
        number_divide(*state, number_parse(*state, STR("2")), number_parse(*state, STR("7"))),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const Value *back = decode(*state, encode(*state, numbers[i]));
        assert_int_equal(number_compare(back, numbers[i]), 0);
        assert_int_equal(back->precision, numbers[i]->precision);
    }
}

static void the_deepest_value_reads_back(void **state)
{
    const Value *value = value_bool(true);
    while (value->depth < MAX_VALUE_DEPTH) {
        Entry *entry = arena_copy(*state, &(Entry){STR("a"), value}, sizeof *entry);
        value = value_mark(*state, value_map(*state, value->type, entry, 1));
    }
    const Value *back = decode(*state, encode(*state, value));
    assert_true(value_identical(back, value) && value_same_marks(back, value));
}

static void anything_else_is_refused(void **state)
{
    static const char *const spellings[] = {
        "[]",
        "[1,2]",
        "[\"list\"]",
        "[\"list\",1,\"a\"]",
        "[\"map\",{}]",
        "[\"map\",[1]]",
        "[\"empty\",\"string\"]",
        "[\"null\",\"word\"]",
        "[\"number\",\"nan\",53]",
        "[\"number\",\"1\",9999]",
        "{\"a\":[\"sensitive\"]}",
        "1e999999999",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (decode(*state, str_of(spellings[i])))
            fail_msg("%s is taken", spellings[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_spelling_reads_back),
        ARENA_TEST(numbers_keep_every_bit),
        ARENA_TEST(the_deepest_value_reads_back),
        ARENA_TEST(anything_else_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
