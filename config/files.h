/* The files of a configuration: which count, and their text, from disk or from an overlay. Names
 * start from LoadOptions.folder. */
#ifndef HCLRUN_CONFIG_FILES_H
#define HCLRUN_CONFIG_FILES_H

#include "base/path.h"
#include "config/config.h"

/* The name by which this process can open it. */
const char *files_on_disk(Arena *arena, const LoadOptions *options, const char *name);

/* The name of a file in Terraform's working folder: .terraform, or what TF_DATA_DIR says. */
const char *files_in_data_folder(Arena *arena, const char *name);

/* The files in `folder` that `wanted` accepts by their base name, sorted and ending with NULL.
 * Hidden files, editors' backups and folders are left out. NULL, with errno set, on failure. */
const char **files_list(Arena *arena, const LoadOptions *options, Str folder,
                        bool (*wanted)(const char *base_name));

/* NULL, with errno set, on failure. */
const Source *files_read(Arena *arena, const LoadOptions *options, const char *name);

#endif
