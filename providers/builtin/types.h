/* Every built-in type, and what their files share. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_TYPES_H
#define HCLRUN_PROVIDERS_BUILTIN_TYPES_H

#include "providers/builtin/resource.h"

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

/* The attribute, never NULL. */
const Value *attribute(const ResourceCall *call, const char *name);

/* For an attribute that is known. A null one gives "", 0 or false. */
Str attribute_text(const ResourceCall *call, const char *name);
int64_t attribute_int(const ResourceCall *call, const char *name);
bool attribute_bool(const ResourceCall *call, const char *name);

/* The attribute as a C string. Reports and returns NULL if it holds a NUL. */
const char *attribute_path(ResourceCall *call, const char *name);

/* The attribute as a message may show it. */
const char *attribute_shown(const ResourceCall *call, const char *name);

/* These change the call's object, and return it. */
const Value *attribute_set(ResourceCall *call, const char *name, const Value *value);
const Value *attribute_set_text(ResourceCall *call, const char *name, Str text);
const Value *attribute_set_time(ResourceCall *call, const char *name, int64_t unix_seconds);

/* Reports "Invalid NAME" at the argument, and returns the entry for a detail or a hint. */
Diag *argument_error(const Arguments *arguments, const char *name, Diags *diags);

/* Rules for Schema.check. Each reports and returns false if it is broken, and lets a null or
 * unknown value pass. Lists of names end with NULL. */
bool check_whole_number(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                        Diags *diags);
bool check_exactly_one(const Arguments *arguments, const char *const *names, Diags *diags);

/* `value` is the argument `name`, or an item of it. */
bool check_choice(const Arguments *arguments, const char *name, const Value *value,
                  const char *const *choices, Diags *diags);

#endif
