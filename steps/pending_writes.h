/* The local files that a plan will write, or may. A step that reads one cannot be judged by what
 * is on disk now. */
#ifndef HCLRUN_STEPS_PENDING_WRITES_H
#define HCLRUN_STEPS_PENDING_WRITES_H

#include "config/config.h"

typedef struct PendingWrites PendingWrites;

/* It lives in `arena`. So must each `writer`, which is an instance's address. */
PendingWrites *pending_writes_new(Arena *arena);

void pending_writes_add_path(PendingWrites *pending_writes, const char *path, Str writer);

/* `decl` may write any file, as a local command may. */
void pending_writes_add_anything(PendingWrites *pending_writes, const Decl *decl, Str writer);

bool pending_writes_have_paths(const PendingWrites *pending_writes);

/* Who will write `path`, a file within it or a folder around it; or empty. */
Str pending_writes_writer(const PendingWrites *pending_writes, const char *path);

/* Who, among all that `decl` depends on, may write any file; or empty. `decl` may be NULL. */
Str pending_writes_upstream(PendingWrites *pending_writes, const Decl *decl);

#endif
