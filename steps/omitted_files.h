/* The files that no uploaded folder includes, since they hold secrets or change with every apply.
 * Each list is for TreeFilter.omitted, and lives in the options' arena. */
#ifndef HCLRUN_STEPS_OMITTED_FILES_H
#define HCLRUN_STEPS_OMITTED_FILES_H

#include "steps/steps.h"

/* hclrun's state and host keys. */
const char *const *omitted_own_files(const StepsOptions *options);

/* Those, this configuration's variable files, Terraform's state, and both tools' working folders.
 */
const char *const *omitted_files(const StepsOptions *options);

/* For TreeFilter.omits, with the StepsOptions: those that only their content gives away. */
bool omitted_by_content(const void *options, const char *path);

#endif
