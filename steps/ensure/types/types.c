#include "steps/ensure/types/types.h"

const Schema *const ensure_schemas[] = {
    &ensure_type_file.step.schema,    &ensure_type_directory.step.schema,
    &ensure_type_link.step.schema,    &ensure_type_line.step.schema,
    &ensure_type_block.step.schema,   &ensure_type_archive.step.schema,
    &ensure_type_package.step.schema, &ensure_type_service.step.schema,
    &ensure_type_user.step.schema,    &ensure_type_group.step.schema,
    &ensure_type_command.step.schema, NULL,
};
