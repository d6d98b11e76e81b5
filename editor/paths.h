/* Paths, taken as text: symbolic links are not resolved. */
#ifndef HCLRUN_EDITOR_PATHS_H
#define HCLRUN_EDITOR_PATHS_H

#include "base/str.h"

/* `path` as seen from `folder`. Both are absolute, and have no `.` or `..`. */
const char *path_relative(Arena *arena, const char *folder, const char *path);

/* The reverse, with no `.` or `..` left. A NULL `folder` is the working folder. */
const char *path_absolute(Arena *arena, const char *folder, const char *path);

#endif
