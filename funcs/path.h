/* Paths as functions take them. */
#ifndef HCLRUN_FUNCS_PATH_H
#define HCLRUN_FUNCS_PATH_H

#include "base/path.h"
#include "funcs/function.h"

/* Where a path argument leads, for a system call: `~` is the home folder, and a relative path
 * starts from the host's. NULL if the call has failed. */
const char *arg_path(Call *call, size_t index);

#endif
