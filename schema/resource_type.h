/* What is true of one resource or data source type, whichever provider implements it. */
#ifndef HCLRUN_SCHEMA_RESOURCE_TYPE_H
#define HCLRUN_SCHEMA_RESOURCE_TYPE_H

#include "schema/schema.h"

typedef struct Provider Provider;
typedef struct ProviderSchema ProviderSchema;

/* For ResourceType.source. */
#define TERRAFORM_SOURCE "terraform.io/builtin/terraform"
#define HASHICORP_SOURCE(name) "registry.terraform.io/hashicorp/" name

/* Lists of names end with NULL, and may be NULL themselves. */
typedef struct {
    Schema schema;
    const char *source; /* of its provider, such as registry.terraform.io/hashicorp/local */
    int schema_version;
    bool has_effect;          /* applying it changes something outside the state */
    const char *written_file; /* the argument that names a local file that it writes; or NULL */

    /* Results that give an argument away, as random_pet's id does its prefix. In Terraform they
     * lack that argument's sensitive mark, and configurations count on it, so they are marked only
     * to be shown. */
    const char *const *derived_results;
    const char *const *derived_from;
    /* If set, takes off an object the marks that expressions must not see, for the same reason. */
    const Value *(*unmark_for_expressions)(Arena *arena, const Value *object);

    const char *alias_of; /* another name of the very same type, or NULL */
    const char *const
        *moves_from; /* other types whose objects a moved block may turn into its own */

    const ProviderSchema *installed; /* the provider that has it; NULL for a built-in type */
    const Schema *identity;          /* what an import block may name an object by; or NULL */
    int64_t identity_version;

    const Provider *provider;
    const void *implementation; /* for the provider alone */
} ResourceType;

#define NAME_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether an object of one is an object of the other as it stands. False if either is NULL. */
bool resource_types_are_same(const ResourceType *a, const ResourceType *b);

/* Whether `result` of `object` is derived from a sensitive argument. `type` may be NULL. */
bool derived_is_secret(const ResourceType *type, const Value *object, const char *result);

/* `object` with each such result marked. `type` and `object` may be NULL. */
const Value *derived_secrets_mark(Arena *arena, const ResourceType *type, const Value *object);

#endif
