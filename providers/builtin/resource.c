#include "providers/builtin/types.h"

const Schema *const resource_schemas[] = {
    &resource_task.schema,
    &resource_terraform_data.schema,
    &resource_null.schema,
    &resource_local_file.schema,
    &resource_local_sensitive_file.schema,
    &resource_random_id.schema,
    &resource_random_integer.schema,
    &resource_random_password.schema,
    &resource_random_pet.schema,
    &resource_random_string.schema,
    &resource_random_uuid.schema,
    &resource_time_sleep.schema,
    &resource_tls_private_key.schema,
    &resource_tls_cert_request.schema,
    &resource_tls_self_signed_cert.schema,
    &resource_tls_locally_signed_cert.schema,
    NULL,
};

const Schema *const data_source_schemas[] = {
    &data_local_file.schema, &data_local_sensitive_file.schema, &data_tls_public_key.schema,
    &data_external.schema,   &data_remote_state.schema,         NULL,
};

const ResourceType *resource_type_find(Str name, bool is_data)
{
    return (const ResourceType *)schema_find(is_data ? data_source_schemas : resource_schemas,
                                             name);
}
