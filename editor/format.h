/* The canonical layout of a file, which is that of `terraform fmt`. */
#ifndef HCLRUN_EDITOR_FORMAT_H
#define HCLRUN_EDITOR_FORMAT_H

#include "base/diag.h"

/* A file with syntax errors is refused: they are reported, and the result is false. */
bool format_source(Arena *arena, const Source *source, bool prov, Str *formatted, Diags *diags);

#endif
