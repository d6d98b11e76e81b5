/* Which of a folder's several states is in use. Terraform and hclrun share the choice, so that each
 * works on the same environment. */
#ifndef HCLRUN_CONFIG_WORKSPACE_H
#define HCLRUN_CONFIG_WORKSPACE_H

#include "config/config.h"

#define DEFAULT_WORKSPACE "default"

/* The file that holds the selection. */
const char *workspace_file(Arena *arena);

/* What TF_WORKSPACE says, which overrides that file; or NULL. */
const char *workspace_override(void);

/* Never empty, though it may be no valid name. */
const char *workspace_selected(Arena *arena, const LoadOptions *options);

/* Reports a name that could not be part of a path. */
bool workspace_check_name(const char *name, Diags *diags);

static inline bool workspace_is_default(const char *name)
{
    return !name || strcmp(name, DEFAULT_WORKSPACE) == 0;
}

#endif
