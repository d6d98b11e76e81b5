/* plan -generate-config-out: resource blocks for the import blocks that have none. */
#ifndef HCLRUN_WORKDIR_GENERATED_CONFIG_H
#define HCLRUN_WORKDIR_GENERATED_CONFIG_H

#include "workdir/workdir.h"

/* Reads each such object from its provider, and appends a block that describes it, not yet
 * formatted and with no secret. `path` is the file that they are for. False after an error. */
bool generated_config_make(Arena *arena, const WorkdirOptions *options, const char *path,
                           GString *out, Diags *diags);

#endif
