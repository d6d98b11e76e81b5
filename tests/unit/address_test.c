#include "config/address.h"
#include "tests/unit/unit.h"

static const Address *parse(Arena *arena, const char *text)
{
    Address *address = ARENA_NEW(arena, Address);
    Diags diags = {0};
    if (!address_parse(arena, str_of(text), address, &diags))
        fail_msg("%s: %s", text, diags.items[0]->detail);
    return address;
}

static void text_reads_back_and_sorts(void **state)
{
    static const char *const in_order[] = {
        "data.z.z",
        "task.a",
        "task.a[2]",
        "task.a[10]",
        "task.a[\"\"]",
        "task.a[\"\\u0000\\n\\\"\\\\ é.]\"]",
        "task.a[\"$$${a}%%{b}$\"]",
        "task.b",
        "module.m[0]",
        "module.m[0].task.a",
        "module.z.task.a",
        "module.a[\"x\"].module.data.data.module.b[0]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(in_order); i++) {
        const Address *address = parse(*state, in_order[i]);
        assert_str(address_text(*state, address), in_order[i]);
        if (i > 0)
            assert_true(address_compare(parse(*state, in_order[i - 1]), address) < 0);
    }
}

static void other_spellings_give_the_same_text(void **state)
{
    const Address *address = parse(*state, " module.m[ 01 ].resource.task.a[\"e\\u0301\"] ");
    assert_str(address_text(*state, address), "module.m[1].task.a[\"é\"]");
    assert_str(address_block(*state, address), "module.m.task.a");
    assert_str(address_module(*state, address), "module.m[1]");
}

static void patterns_contain_their_instances(void **state)
{
    static const struct {
        const char *pattern, *address;
        bool contains;
    } cases[] = {
        {"task.a", "task.a[1]", true},
        {"task.a[0]", "task.a[1]", false},
        {"task.a[0]", "task.a", false},
        {"task.a", "data.task.a", false},
        {"task.a", "module.m.task.a", false},
        {"module.m", "module.m[1].module.n.task.a", true},
        {"module.m[0]", "module.m[1].task.a", false},
        {"module.m.module.n", "module.m[1].module.n.task.a", false},
        {"module.m", "task.a", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (address_contains(parse(*state, cases[i].pattern), parse(*state, cases[i].address)) !=
            cases[i].contains)
            fail_msg("%s and %s", cases[i].pattern, cases[i].address);
    }
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "name is missing"},
        {"task", "type and its name"},
        {"data.task", "type and its name"},
        {"module", "module's name"},
        {"task.a.id", "no attribute"},
        {"task[0].a", "not after its type"},
        {"task.a[web]", "shell"},
        {"task.a[\"web]", "not closed"},
        {"task.a[\"\\ud800\"]", "bad escape"},
        {"task.a[0][1]", "one key"},
        {"task.a[1.5]", "]"},
        {"task.a[99999999999999999999]", "too large"},
        {"task.\xFF", "UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Diags diags = {0};
        assert_false(address_parse(*state, str_of(cases[i][0]), &(Address){0}, &diags));
        if (!strstr(diags.items[0]->detail, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], diags.items[0]->detail);
        diags_clear(&diags);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(text_reads_back_and_sorts),
        ARENA_TEST(other_spellings_give_the_same_text),
        ARENA_TEST(patterns_contain_their_instances),
        ARENA_TEST(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
