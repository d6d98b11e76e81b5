#include "base/edits.h"
#include "tests/unit/unit.h"

typedef struct {
    int *from, *to;
    size_t from_count, to_count;
    size_t *comparisons;
} Sequences;

static bool equal(const void *context, size_t from, size_t to)
{
    const Sequences *both = context;
    ++*both->comparisons;
    return both->from[from] == both->to[to];
}

static Sequences random_sequences(Arena *arena, GRand *random, size_t from_count, size_t to_count,
                                  int kinds)
{
    int *items = ARENA_ARRAY(arena, int, from_count + to_count);
    for (size_t i = 0; i < from_count + to_count; i++)
        items[i] = g_rand_int_range(random, 0, kinds);
    return (Sequences){items, items + from_count, from_count, to_count, ARENA_NEW(arena, size_t)};
}

/* Checks that what is not flagged is the same on both sides, and returns its length. */
static size_t common_length(Arena *arena, const Sequences *both)
{
    Edits edits = edits_find(arena, both->from_count, both->to_count, equal, both);
    for (size_t from = 0, to = 0, length = 0;; from++, to++, length++) {
        while (from < both->from_count && edits.removed[from])
            from++;
        while (to < both->to_count && edits.added[to])
            to++;
        assert_int_equal(from == both->from_count, to == both->to_count);
        if (from == both->from_count)
            return length;
        assert_int_equal(both->from[from], both->to[to]);
    }
}

static size_t longest_common_length(Arena *arena, const Sequences *both)
{
    size_t *row = ARENA_ARRAY(arena, size_t, both->to_count + 1);
    for (size_t i = 0; i < both->from_count; i++) {
        for (size_t j = 0, diagonal = 0; j < both->to_count; j++) {
            size_t above = row[j + 1];
            row[j + 1] = both->from[i] == both->to[j] ? diagonal + 1 : MAX(above, row[j]);
            diagonal = above;
        }
    }
    return row[both->to_count];
}

static void few_edits_are_the_fewest(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 2000; i++) {
        Sequences both = random_sequences(*state, random, i % 23, i % 17, 1 + (int)(i % 5));
        assert_int_equal(common_length(*state, &both), longest_common_length(*state, &both));
    }
}

static void many_edits_take_linear_time(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    Sequences small = random_sequences(*state, random, 5000, 4000, 1000);
    Sequences large = random_sequences(*state, random, 20000, 16000, 1000);
    common_length(*state, &small);
    common_length(*state, &large);
    assert_in_range(*large.comparisons, *small.comparisons, 5 * *small.comparisons);
}

static void scattered_edits_stay_apart_past_one_round(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Sequences both = random_sequences(*state, random, 30000, 30000, INT32_MAX);
    for (size_t i = 0; i < both.to_count; i++)
        both.to[i] = i % 10 ? both.from[i] : -1;
    assert_int_equal(common_length(*state, &both), 27000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(few_edits_are_the_fewest),
        ARENA_TEST(many_edits_take_linear_time),
        ARENA_TEST(scattered_edits_stay_apart_past_one_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
