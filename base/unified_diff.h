/* The hunks of `diff -u`, which patch(1) applies. */
#ifndef HCLRUN_BASE_UNIFIED_DIFF_H
#define HCLRUN_BASE_UNIFIED_DIFF_H

#include "base/str.h"

void unified_diff(GString *out, Str before, Str after);

#endif
