/* The local files that a plan will write, or may. A step that reads one cannot be judged by what
 * is on disk now. */
#ifndef HCLRUN_STEPS_PENDING_WRITES_H
#define HCLRUN_STEPS_PENDING_WRITES_H

#include "config/config.h"

typedef struct Foresight Foresight;

/* It lives in `arena`. So must each `writer`, which is an instance's address. */
Foresight *foresight_new(Arena *arena);

void foresight_add_path(Foresight *foresight, const char *path, Str writer);

/* `decl` may write any file, as a local command may. */
void foresight_add_anything(Foresight *foresight, const Decl *decl, Str writer);

bool foresight_has_paths(const Foresight *foresight);

/* Who will write `path`, a file within it or a folder around it; or empty. */
Str foresight_writer(const Foresight *foresight, const char *path);

/* Who, among all that `decl` depends on, may write any file; or empty. `decl` may be NULL. */
Str foresight_upstream(Foresight *foresight, const Decl *decl);

#endif
