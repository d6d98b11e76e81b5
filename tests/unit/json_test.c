#include "base/json.h"
#include "tests/unit/unit.h"

static const Json *parse(Arena *arena, const char *text)
{
    JsonError error;
    const Json *json = json_parse(arena, str_of(text), &error);
    if (!json)
        fail_msg("%s: %s", text, error.message);
    return json;
}

static Str written_as(const char *text, const Json *json)
{
    return str_slice(str_of(text), json->start, json->end);
}

static void nodes_know_their_places(void **state)
{
    const char *text = " {\"a\\n\" : [1.5e3 ,true,\"x\\ty\"],\r\n\"b\":{}, \"b\": -7}\n";
    const Json *root = parse(*state, text), *list = json_get(root, "a\n");
    int64_t number;

    assert_int_equal(root->count, 3);
    assert_int_equal(root->start, 1);
    assert_str(written_as(text, list), "[1.5e3 ,true,\"x\\ty\"]");
    assert_str(written_as(text, list->key), "\"a\\n\"");
    assert_str(written_as(text, list->items[0]), "1.5e3");
    assert_str(written_as(text, list->items[1]), "true");
    assert_str(list->items[2]->text, "x\ty");
    assert_null(list->items[0]->key);
    assert_false(json_to_int(list->items[0], &number));
    assert_true(json_to_int(json_get(root, "b"), &number));
    assert_int_equal(number, -7);
    assert_str(written_as(" 42", parse(*state, " 42")), "42");
}

static void half_a_surrogate_pair_is_replaced(void **state)
{
    assert_str(parse(*state, "\"\\ud83d\\ude80\"")->text, "🚀");
    assert_str(parse(*state, "\"\\ud83dx\\ude80\"")->text, "\uFFFDx\uFFFD");
    assert_str(parse(*state, "\"\\ud83d\\u0041\"")->text, "\uFFFDA");
    assert_str(parse(*state, "\"\\ud83d\\ud83d\\ude80\"")->text, "\uFFFD🚀");
    assert_str(parse(*state, "\"\\\\ud83d\"")->text, "\\ud83d");
    assert_int_equal(parse(*state, "\"a\\u0000b\"")->text.len, 3);
}

static void errors_name_cause_and_place(void **state)
{
    static const struct {
        const char *text, *cause;
        uint32_t offset;
    } cases[] = {
        {"", "no value", 0},
        {"[1, ", "ends", 4},
        {"[1, ]", "comma", 2},
        {"[1] // x", "comments", 4},
        {"{'a': 1}", "double quotes", 1},
        {"{“a”: 1}", "curly", 1},
        {"[\u00A01]", "no-break", 1},
        {"1 \"x", "more text", 2},
        {"[\f1]", "control", 1},
        {"[\"a\nb\"]", "inside string", 3},
        {"[1 2]", "','", 3},
        {"\"caf\xE9\"", "UTF-8", 4},
        {"\xFF\xFE{", "UTF-16", 0},
        {"\uFEFF1", "byte order mark", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        JsonError error;
        assert_null(json_parse(*state, str_of(cases[i].text), &error));
        if (!strstr(error.message, cases[i].cause) || error.offset != cases[i].offset)
            fail_msg("%s: %s at %u", cases[i].text, error.message, error.offset);
    }
}

static void a_file_may_have_a_byte_order_mark(void **state)
{
    JsonError error;
    const Json *json = json_parse_file(*state, STR("\uFEFF[1]"), &error);
    assert_int_equal(json->items[0]->start, 4);
    assert_int_equal(json->end, 6);
}

static void nesting_is_limited(void **state)
{
    for (size_t depth = MAX_JSON_DEPTH; depth <= MAX_JSON_DEPTH + 1; depth++) {
        char *text = arena_alloc(*state, depth, 2);
        JsonError error;
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        const Json *json = json_parse(*state, (Str){text, depth * 2}, &error);
        assert_int_equal(json == NULL, depth > MAX_JSON_DEPTH);
    }
}

static Str sample(Arena *arena, bool pretty)
{
    JsonWriter json = {.out = g_string_new(""), .pretty = pretty};
    json_open(&json, '{');
    json_field(&json, "a", STR("<é\0\n\xFF\u2028\xE2"));
    json_field_open(&json, "b", '[');
    json_int(&json, INT64_MIN);
    json_open(&json, '{');
    json_close(&json, '}');
    json_close(&json, ']');
    json_close(&json, '}');
    return str_take(arena, json.out);
}

static void writer_escapes_and_indents(void **state)
{
#define ESCAPED "\"\\u003cé\\u0000\\n\\ufffd\\u2028\\ufffd\""
    assert_str(sample(*state, false), "{\"a\":" ESCAPED ",\"b\":[-9223372036854775808,{}]}");
    assert_str(sample(*state, true),
               "{\n  \"a\": " ESCAPED ",\n  \"b\": [\n    -9223372036854775808,\n    {}\n  ]\n}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(nodes_know_their_places),     ARENA_TEST(half_a_surrogate_pair_is_replaced),
        ARENA_TEST(errors_name_cause_and_place), ARENA_TEST(a_file_may_have_a_byte_order_mark),
        ARENA_TEST(nesting_is_limited),          ARENA_TEST(writer_escapes_and_indents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
