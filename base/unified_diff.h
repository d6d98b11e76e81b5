/* The hunks of `diff -u`, which patch(1) applies. */
#ifndef HCLRUN_BASE_UNIFIED_DIFF_H
#define HCLRUN_BASE_UNIFIED_DIFF_H

#include "base/str.h"

enum {
    DIFF_CONTEXT_LINES = 3
};

/* Some whole lines of a text. */
typedef struct {
    Str text;
    size_t lines_before;
} Excerpt;

void unified_diff(GString *out, Str before, Str after);
void unified_diff_excerpts(GString *out, Excerpt before, Excerpt after);

#endif
