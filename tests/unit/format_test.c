/* On generated files: formatting keeps the tree and the comments, and a second run changes nothing.
 */
#include "editor/format.h"
#include "parser/parse.h"
#include "tests/unit/tree_text.h"
#include "tests/unit/unit.h"

enum {
    SEED = 1,
    FILES = 3000,
    DEEPEST = 5,
};

/* A capital stands for one of its rule's choices, of which the first ends the recursion. `_` is a
 * gap, `^` a gap that may hold a newline, and `;` the end of a line. */
static const struct {
    char name;
    const char *choices[16];
} rules[] = {
    {'B', {"", "_a_=_E;C", "_a_=_E;_long-name_=_E;C", "_a_=_\"${^E^}\";;_z_=_\"$<E>\";"}},
    {'C',
     {"", "_b_{;B_};C", "_b \"x\" y_{_a_=_V_};", ";_b_{_};C", "_n\u00e9_=_<<-e\n  T\n T\n  e\n"}},
    {'E',
     {"V", "V", "VS", "E O E", "-_E", "!_E", "E_?_E_:_E", "\"T\"", "(^E^)", "f_(^E^,^E^...^)",
      "[^E^,^E^,^]", "{^k_=_E;_\"l\"_:_E_,^}", "[^for k_,_v in E^:^E if E^]",
      "{^for v in E^:^E^=>^E^...^}", "p::f(^<<e\nT\ne\n^)"}},
    {'V', {"a", "1", "2.5e3", "null", "in", "\"\""}},
    {'S', {" .b", " ._0S", " [^E^]S", "_[_*_]S", " .*.b[0]"}},
    {'O', {"+", "-", "*", "%", "==", "<=", "&&", "||"}},
    {'T',
     {"", "t  u T", "$$<x> $${y}T", "${^E^}T", "${~^E^~}T", "$<_E_>T",
      "%{_if E^}T%{_else_}T%{endif}", "%{~ for v in E^~}T%{_endfor_}"}},
};

static const char *pick(GRand *random, const char *const *choices)
{
    int count = 0;
    while (choices[count])
        count++;
    return choices[g_rand_int_range(random, 0, count)];
}

static void generate(GString *out, GRand *random, const char *pattern, int depth)
{
    static const char *const gaps[] = {"", "", "", " ", " ", "  \t", " /*@*/ ", NULL};
    static const char *const breaks[] = {"_", "_", "_", "_;_", NULL};
    static const char *const endings[] = {"\n", "\n", " \r\n", " #@\n", " //@\n", NULL};
    for (; *pattern; pattern++) {
        size_t rule = 0;
        while (rule < G_N_ELEMENTS(rules) && rules[rule].name != *pattern)
            rule++;
        if (rule < G_N_ELEMENTS(rules))
            generate(out, random,
                     depth < DEEPEST ? pick(random, rules[rule].choices) : rules[rule].choices[0],
                     depth + 1);
        else if (*pattern == '^')
            generate(out, random, pick(random, breaks), depth);
        else if (*pattern == '_' || *pattern == ';')
            g_string_append(out, pick(random, *pattern == '_' ? gaps : endings));
        else
            g_string_append_c(out, *pattern);
    }
}

/* Each generated comment holds one. */
static size_t count_comments(Str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == '@';
    return count;
}

static Str tree_of(Arena *arena, const Source *source, Diags *diags)
{
    return body_text(arena, parse_file(arena, source, true, diags));
}

static void test_properties(void **state)
{
    Arena *arena = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int changed = 0;
    for (int i = 0; i < FILES; i++) {
        GString *text = g_string_new(NULL);
        generate(text, random, "B", 0);
        const Source *original = source_new(arena, "original", str_take(arena, text));
        Diags diags = {0};
        Str once, twice;
        if (!format_source(arena, original, true, &once, &diags))
            fail_msg("%s:\n%s", diags.items[0]->summary, original->text.ptr);
        const Source *formatted = source_new(arena, "formatted", once);
        if (!format_source(arena, formatted, true, &twice, &diags))
            fail_msg("broken:\n%s\nfrom:\n%s", once.ptr, original->text.ptr);

        assert_str(twice, once.ptr);
        assert_str(tree_of(arena, formatted, &diags), tree_of(arena, original, &diags).ptr);
        assert_int_equal(count_comments(once), count_comments(original->text));
        changed += !str_equal(once, original->text);
        diags_clear(&diags);
        arena_reset(arena);
    }
    assert_true(changed > FILES / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(test_properties)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
