/* Paths as text. Nothing here looks at the disk, so ".." undoes a link's name too. */
#ifndef HCLRUN_FUNCS_PATH_H
#define HCLRUN_FUNCS_PATH_H

#include "funcs/function.h"

/* The shortest spelling of `path`, which starts from `folder` unless it is absolute. The result is
 * followed by a NUL. */
Str path_join(Arena *arena, Str folder, Str path);

/* Where a path argument leads, for a system call: `~` is the home folder, and a relative path
 * starts from the host's. NULL if the call has failed. */
const char *arg_path(Call *call, size_t index);

#endif
