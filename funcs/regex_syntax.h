/* RE2's syntax, which Terraform takes, rewritten as PCRE2's. */
#ifndef HCLRUN_FUNCS_REGEX_SYNTAX_H
#define HCLRUN_FUNCS_REGEX_SYNTAX_H

#include "base/str.h"

enum {
    /* RE2's bound on {n,m}, also for the product of nested ones. */
    MAX_REGEX_REPEAT = 1000,
    /* Both this and PCRE2 recurse. */
    MAX_REGEX_DEPTH = 250,
};

typedef struct {
    Str pattern; /* PCRE2's, for UTF mode; its groups have no names */
    Str *names;  /* one for each capturing group, empty where it has none */
    size_t group_count;
    bool repeats_empty; /* a group that can match nothing is repeated, as in (a*)* */
} Translation;

/* Returns NULL, or a phrase that says why RE2 would refuse the pattern. The result does not point
 * into `pattern`, which is UTF-8. With `callouts`, it calls out before each item and each round of
 * a loop. */
const char *regex_translate(Arena *arena, Str pattern, bool callouts, Translation *translation);

#endif
