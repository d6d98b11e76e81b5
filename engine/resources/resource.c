#include "engine/resources/types.h"

const Schema *const resource_schemas[] = {
    &resource_task.schema,       &resource_terraform_data.schema,       &resource_null.schema,
    &resource_local_file.schema, &resource_local_sensitive_file.schema, NULL,
};

const Schema *const data_source_schemas[] = {
    &data_local_file.schema,
    &data_local_sensitive_file.schema,
    NULL,
};

const ResourceType *resource_type_find(Str name, bool is_data)
{
    return (const ResourceType *)schema_find(is_data ? data_source_schemas : resource_schemas,
                                             name);
}
