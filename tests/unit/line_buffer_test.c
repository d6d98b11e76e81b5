#include "base/unified_diff.h"
#include "funcs/matcher.h"
#include "steps/ensure/line_buffer.h"
#include "steps/ensure/required_parts.h"
#include "tests/unit/unit.h"

static Str joined_parts(Arena *arena, const char *pattern)
{
    RequiredParts parts = required_parts(arena, str_of(pattern));
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < parts.count; i++)
        g_string_append_printf(text, "<%.*s>", STR_ARG(parts.items[i]));
    return str_take(arena, text);
}

static void usual_patterns_have_parts(void **state)
{
    static const char *const cases[][2] = {
        {"^#?Port\\s+22", "<Port><22>"},
        {"^(#\\s*)?net\\.core *=", "<net.core><=>"},
        {"^(export )(?:A|B)[^]=]x{2}é$", "<export ><é>"},
        {"(?m)^name", "<name>"},
        {"(?i)^maxsize", "<max><ize>"},
        {"one|two", ""},
        {"a\\x41", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_str(joined_parts(*state, cases[i][0]), cases[i][1]);
}

static Str random_text(Arena *arena, GRand *random, const char *const *pieces, int piece_count,
                       int most)
{
    GString *text = g_string_new(NULL);

    for (int i = g_rand_int_range(random, 0, most + 1); i > 0; i--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, piece_count)]);
    return str_take(arena, text);
}

static void a_line_that_matches_holds_every_part(void **state)
{
    static const char *const syntax[] = {
        "a",     "b",    "k", "A", "é", "a",   "b",   "(",     ")",   "(?:",
        "(?i)",  "(?i:", "|", "?", "*", "+",   "{0}", "{1,2}", "{",   "[ab]",
        "[]a]",  "[",    "]", ".", "^", "\\.", "\\b", "\\Qa",  "\\E", "[[:alpha:])]",
        "\\x61", "\\(",
    };
    static const char *const letters[] = {"a", "b", "A", "k", "\u212a", "é",
                                          "É", ".", "]", "{", "("};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Arena *arena = *state;
    size_t checked = 0;

    for (int i = 0; i < 5000; i++, arena_reset(arena)) {
        Host host = {.arena = arena};
        Call call = {.arena = arena, .host = &host};
        Str pattern = random_text(arena, random, syntax, G_N_ELEMENTS(syntax), 6);
        Matcher *matcher = matcher_compile(&call, 0, pattern);
        RequiredParts parts = matcher ? required_parts(arena, pattern) : (RequiredParts){0};
        for (int j = 0; parts.count && j < 60; j++) {
            Str line = random_text(arena, random, letters, G_N_ELEMENTS(letters), 5);
            if (!search_next(&call, &(Search){.matcher = matcher, .text = line}))
                continue;
            LineBuffer *buffer = line_buffer_new(arena);
            const BufferLines *holders =
                line_buffer_watch_part(buffer, parts.items[j % parts.count]);
            line_buffer_splice(buffer, &(Splice){.text = line});
            if (holders->count != 1)
                fail_msg("%s matches %s, which lacks one of its parts", pattern.ptr, line.ptr);
            checked++;
        }
    }
    assert_true(checked > 1000);
}

static Str whole_text(Arena *arena, const LineBuffer *buffer)
{
    GString *text = g_string_new(NULL);

    line_buffer_copy(buffer, line_buffer_next(buffer, NULL), NULL, text);
    assert_int_equal(text->len, line_buffer_size(buffer));
    return str_take(arena, text);
}

/* The lines all differ, so there is only one shortest diff. */
static void check_splices(Arena *arena, GRand *random, int line_count)
{
    LineBuffer *buffer = line_buffer_new(arena);
    const BufferLines *chosen = line_buffer_watch_part(buffer, STR("chosen"));
    g_autoptr(GString) text = g_string_new(NULL), hunks = g_string_new(NULL);
    Splice *splices = NULL;
    size_t count = 0;

    for (int i = 0; i < line_count; i++)
        g_string_append_printf(text, "%s %d\n",
                               g_rand_int_range(random, 0, line_count) < 8 ? "chosen" : "other", i);
    Str before = str_copy(arena, (Str){text->str, text->len});
    line_buffer_splice(buffer, &(Splice){.text = before});
    for (size_t i = 0; i < chosen->count; i++) {
        Splice splice = {.first = chosen->items[i],
                         .end = line_buffer_next(buffer, chosen->items[i])};
        if (g_rand_boolean(random))
            splice.text = str_printf(arena, "new %zu\nnewer %zu\n", i, i);
        ARENA_APPEND(arena, splices, count, splice);
    }
    line_buffer_diff(buffer, splices, count, hunks);
    for (size_t i = 0; i < count; i++)
        line_buffer_splice(buffer, &splices[i]);

    Str after = whole_text(arena, buffer);
    assert_true(str_find(after, STR("chosen")) == STR_NOT_FOUND);
    unified_diff(g_string_truncate(text, 0), before, after);
    assert_string_equal(hunks->str, text->str);
}

static void the_diff_of_splices_is_that_of_the_whole_text(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int line_count = 0; line_count < 200; line_count++)
        check_splices(*state, random, line_count);
    check_splices(*state, random, 30000); /* whose other lines are kept in runs */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(usual_patterns_have_parts),
        ARENA_TEST(a_line_that_matches_holds_every_part),
        ARENA_TEST(the_diff_of_splices_is_that_of_the_whole_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
