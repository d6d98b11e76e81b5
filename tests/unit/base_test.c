#include "tests/unit/unit.h"

#include "base/suggest.h"

#include <errno.h>

static void reset_arena_hands_out_zeroes_again(void **state)
{
    char *first = arena_alloc(*state, 100, 1);
    memset(first, 'x', 100);
    assert_true(arena_owns(*state, first + 99));
    arena_reset(*state);
    assert_false(arena_owns(*state, first));
    assert_memory_equal(arena_alloc(*state, 100, 1), (char[100]){0}, 100);
}

static void appending_keeps_earlier_items(void **state)
{
    size_t *items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < 5000; i++)
        ARENA_APPEND(*state, items, count, i);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(items[i], i);
}

static void positions_count_characters(void **state)
{
    const Source *source = source_new(*state, "a", STR("\xef\xbb\xbfx\r\n\xc3\xa9y\n"));
    assert_int_equal(source_position(source, 3).column, 1);
    assert_int_equal(source_position(source, 8).line, 2);
    assert_int_equal(source_position(source, 8).column, 2);
    assert_str(source_line(source, 2), "\xc3\xa9y");
    assert_str(source_line(source, 3), "");
}

static void a_device_is_not_read(void **state)
{
    Str content;
    assert_false(file_read(*state, "/dev/zero", &content));
    assert_int_equal(errno, ENODEV);
}

static void a_repeated_error_is_listed_once(void **state)
{
    Span span = {source_new(*state, "a", STR("text")), 0, 4};
    Diags diags = {0};
    diag_error(&diags, span, "Same");
    diag_error(&diags, span, "Same");
    diag_error(&diags, span, "Other");
    assert_int_equal(diags.count, 2);
    assert_int_equal(diags.error_count, 3);
    diags_clear(&diags);
}

static void only_a_near_name_is_suggested(void **state)
{
    (void)state;
    Suggestion suggestion = suggest_for(STR("prot"));
    suggest_offer(&suggestion, STR("host"));
    assert_str(suggestion.best, "");
    suggest_offer(&suggestion, STR("port"));
    assert_str(suggestion.best, "port");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(reset_arena_hands_out_zeroes_again), ARENA_TEST(appending_keeps_earlier_items),
        ARENA_TEST(positions_count_characters),         ARENA_TEST(a_device_is_not_read),
        ARENA_TEST(a_repeated_error_is_listed_once),    ARENA_TEST(only_a_near_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
