/* Paths as text. Nothing here looks at the disk, so ".." undoes a link's name too. */
#ifndef HCLRUN_BASE_PATH_H
#define HCLRUN_BASE_PATH_H

#include "base/str.h"

/* The shortest spelling of `path`, which starts from `folder` unless it is absolute. The result is
 * followed by a NUL. */
Str path_join(Arena *arena, Str folder, Str path);

/* A copy of a path on this machine, with $HOME for a leading ~. */
const char *path_expand_home(Arena *arena, Str path);

#endif
