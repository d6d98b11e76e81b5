/* Patterns for paths, as fileset takes them: `*`, `?`, `[a-z]`, `{a,b}`, and `**` for any number of
 * folders. */
#ifndef HCLRUN_BASE_GLOB_H
#define HCLRUN_BASE_GLOB_H

#include "base/str.h"

/* A regular expression that matches the whole of each relative path that `glob` does. An unclosed
 * bracket or brace is left for its compiler to refuse. */
Str glob_to_regex(Arena *arena, Str glob);

/* Compiles such an expression, to live as long as `arena`. NULL if it is not valid. */
const GRegex *glob_compile_regex(Arena *arena, Str regex);

#endif
