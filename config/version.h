/* Version constraints, as a module block's `version` has them: ">= 1.2, < 2.0", "~> 5.1". */
#ifndef HCLRUN_CONFIG_VERSION_H
#define HCLRUN_CONFIG_VERSION_H

#include "base/str.h"

/* False also if either cannot be read. A pre-release meets only a constraint that names it. */
bool version_meets(Str version, Str constraints);

/* All of `lists` in Terraform's one spelling: in order, each once, and with every part. What cannot
 * be read is left out. */
Str version_constraints_text(Arena *arena, const Str *lists, size_t count);

#endif
