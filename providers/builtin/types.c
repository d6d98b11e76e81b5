#include "providers/builtin/types.h"

#include "providers/builtin/builtin.h"

const ResourceType *const builtin_resources[] = {
    &resource_task,
    &resource_terraform_data,
    &resource_null,
    &resource_local_file,
    &resource_local_sensitive_file,
    &resource_random_id,
    &resource_random_integer,
    &resource_random_password,
    &resource_random_pet,
    &resource_random_string,
    &resource_random_uuid,
    &resource_time_sleep,
    &resource_tls_private_key,
    &resource_tls_cert_request,
    &resource_tls_self_signed_cert,
    &resource_tls_locally_signed_cert,
    NULL,
};

const ResourceType *const builtin_data_sources[] = {
    &data_local_file, &data_local_sensitive_file, &data_tls_public_key,
    &data_external,   &data_remote_state,         NULL,
};
