/* What every cmocka test includes. */
#ifndef HCLRUN_TESTS_UNIT_H
#define HCLRUN_TESTS_UNIT_H

#include "base/str.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline int unit_arena_setup(void **state)
{
    *state = arena_new();
    return 0;
}

static inline int unit_arena_teardown(void **state)
{
    arena_free(*state);
    return 0;
}

/* A test whose `*state` is a fresh arena. */
#define ARENA_TEST(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, unit_arena_setup, unit_arena_teardown)

#define assert_str(actual, expected)                                                               \
    do {                                                                                           \
        Str actual_ = (actual);                                                                    \
        if (!str_is(actual_, (expected)))                                                          \
            fail_msg("\"%.*s\" != \"%s\"", STR_ARG(actual_), (expected));                          \
    } while (0)

#endif
