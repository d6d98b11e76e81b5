/* Version constraints, as a module block's `version` has them: ">= 1.2, < 2.0", "~> 5.1". */
#ifndef HCLRUN_CONFIG_VERSION_H
#define HCLRUN_CONFIG_VERSION_H

#include "base/str.h"

/* False also if either cannot be read. A pre-release meets only a constraint that names it. */
bool version_meets(Str version, Str constraints);

bool version_constraints_valid(Str constraints);

/* Whether it is a whole version, such as 1.2.0 or 1.2.0-rc.1, and so safe in a path or a URL. */
bool version_is_exact(Str version);

/* By semantic versioning's rules. Both must be readable. */
int version_compare(Str a, Str b);

/* All of `lists` in Terraform's one spelling: in order, each once, and with every part. What cannot
 * be read is left out. */
Str version_constraints_text(Arena *arena, const Str *lists, size_t count);

#endif
