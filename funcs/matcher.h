/* Regular expressions with RE2's syntax and results, in bounded time. */
#ifndef HCLRUN_FUNCS_MATCHER_H
#define HCLRUN_FUNCS_MATCHER_H

#include "funcs/function.h"

typedef struct Matcher Matcher;

/* Good until the call's arena is reset. On failure, blames argument number `index`. */
Matcher *matcher_compile(Call *call, size_t index, Str pattern);

size_t matcher_group_count(const Matcher *matcher);

/* Groups count from 1. Empty for a group that has no name. */
Str matcher_group_name(const Matcher *matcher, size_t group);

/* Start with `matcher` and `text` set. */
typedef struct {
    Matcher *matcher;
    Str text;
    size_t start, end; /* of the latest match */
    bool matched;
    bool failed; /* a limit was passed, and the call has failed */
} Search;

/* Finds the next match that does not overlap the last. */
bool search_next(Call *call, Search *search);

/* Of the latest match; group 0 is all of it. False if the group took no part. */
bool search_group(const Search *search, size_t group, Str *text);

#endif
