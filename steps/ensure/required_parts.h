/* The pieces of plain text that every match of a regular expression holds, in one ASCII case or the
 * other. */
#ifndef HCLRUN_STEPS_ENSURE_REQUIRED_PARTS_H
#define HCLRUN_STEPS_ENSURE_REQUIRED_PARTS_H

#include "base/str.h"

typedef struct {
    Str *items;
    size_t count;
} RequiredParts;

/* `pattern` is valid, in RE2's syntax. "^#?Port\s+22" gives "Port" and "22". Where in doubt it
 * gives fewer, or none. */
RequiredParts required_parts(Arena *arena, Str pattern);

#endif
