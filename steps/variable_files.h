/* Tells this configuration's variable files from other projects', wherever they lie. */
#ifndef HCLRUN_STEPS_VARIABLE_FILES_H
#define HCLRUN_STEPS_VARIABLE_FILES_H

#include "config/config.h"

/* Whether `name` is that of a variable file, or of a copy that an editor or a merge has left. */
bool variable_file_is_named(const char *name);

/* Whether the file sets a variable of `config`, and no project around it declares that too. Any
 * thread may call it. */
bool variable_file_is_for(const Config *config, const char *path);

#endif
