/* Keeps files that hold secrets out of `git add -A`, without touching any file that git tracks. */
#ifndef HCLRUN_STATE_STORE_GIT_EXCLUDE_H
#define HCLRUN_STATE_STORE_GIT_EXCLUDE_H

#include "base/diag.h"

/* Unless git ignores them already, adds `path` with each of `suffixes`, a list that ends with NULL,
 * to .git/info/exclude, and says so. Outside a work tree, or without git, it does nothing. */
void git_exclude(const char *path, const char *const *suffixes, Diags *diags);

#endif
