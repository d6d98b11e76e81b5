/* Every built-in type, and what their files share. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_TYPES_H
#define HCLRUN_PROVIDERS_BUILTIN_TYPES_H

#include "providers/builtin/resource.h"
#include "schema/checks.h"

extern const ResourceType resource_task, resource_terraform_data, resource_null;
extern const ResourceType resource_local_file, resource_local_sensitive_file;
extern const ResourceType resource_random_id, resource_random_integer, resource_random_uuid;
extern const ResourceType resource_random_string, resource_random_password, resource_random_pet;
extern const ResourceType resource_time_sleep;
extern const ResourceType resource_tls_private_key, resource_tls_cert_request;
extern const ResourceType resource_tls_self_signed_cert, resource_tls_locally_signed_cert;

extern const ResourceType data_local_file, data_local_sensitive_file, data_tls_public_key;
extern const ResourceType data_external, data_remote_state;

#define BUILTIN_PROVIDER "terraform.io/builtin/terraform"
#define HASHICORP_PROVIDER(name) "registry.terraform.io/hashicorp/" name

/* Most arguments cannot change in place. */
enum {
    FIXED_REQUIRED = FIELD_REQUIRED | FIELD_REPLACES,
    FIXED_OPTIONAL = FIELD_OPTIONAL | FIELD_REPLACES,
};

/* These change the call's object, and return it. */
const Value *attribute_set(ResourceCall *call, const char *name, const Value *value);
const Value *attribute_set_text(ResourceCall *call, const char *name, Str text);
const Value *attribute_set_time(ResourceCall *call, const char *name, int64_t unix_seconds);

#endif
