/* The types of ensure steps. */
#ifndef HCLRUN_STEPS_ENSURE_TYPES_TYPES_H
#define HCLRUN_STEPS_ENSURE_TYPES_TYPES_H

#include "steps/ensure/ensure.h"

extern const EnsureType ensure_type_file, ensure_type_directory, ensure_type_link;
extern const EnsureType ensure_type_line, ensure_type_block, ensure_type_archive;
extern const EnsureType ensure_type_package, ensure_type_service, ensure_type_user;
extern const EnsureType ensure_type_group, ensure_type_command;

/* For the Catalog, in the order of the reference. Ends with NULL. */
extern const Schema *const ensure_schemas[];

#endif
