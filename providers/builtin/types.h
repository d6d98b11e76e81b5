/* Every built-in type, and what their files share. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_TYPES_H
#define HCLRUN_PROVIDERS_BUILTIN_TYPES_H

#include "schema/checks.h"
#include "schema/resource_type.h"

typedef struct {
    Arena *arena; /* for the result */
    Diags *diags;
    /* `value` is the planned object: arguments as written, and results unknown or, in an update,
     * as they were. In refresh and destroy it is the recorded object, and `body` is NULL. */
    Arguments arguments;
    const Value *prior;     /* in an update; otherwise NULL */
    const Value *successor; /* in a destroy that is half of a replacement; otherwise NULL */
    int cancel_fd;          /* for a slow type: readable once the run is interrupted; or -1 */
} ResourceCall;

/* Returns the object with every field of the schema. After an error that is NULL, unless the object
 * exists all the same. */
typedef const Value *ResourceAction(ResourceCall *call);

/* A built-in type's ResourceType.implementation. All but `create` are optional. */
typedef struct {
    bool is_slow;           /* create, update and destroy may wait, so they run on another thread */
    ResourceAction *plan;   /* adjusts the planned object of a create or an update */
    ResourceAction *create; /* for a data source, reads it */
    ResourceAction *update; /* by default the planned object is the result */
    ResourceAction *refresh; /* the object as it is now, or a null value if it is gone */
    bool (*destroy)(ResourceCall *call);

    /* Fills in an object of defaults from `id`. NULL if that is not of `import_form`. */
    const Value *(*import)(ResourceCall *call, Str id);
    const char *import_form;

    /* Fills in an object of defaults from `source`, an object of a type in `moves_from`. */
    const Value *(*move)(ResourceCall *call, const Value *source);
} BuiltinActions;

/* Answers the engine's calls from those actions. */
extern const Provider builtin_provider;

extern const ResourceType resource_task, resource_terraform_data, resource_null;
extern const ResourceType resource_local_file, resource_local_sensitive_file;
extern const ResourceType resource_random_id, resource_random_integer, resource_random_uuid;
extern const ResourceType resource_random_string, resource_random_password, resource_random_pet;
extern const ResourceType resource_time_sleep;
extern const ResourceType resource_tls_private_key, resource_tls_cert_request;
extern const ResourceType resource_tls_self_signed_cert, resource_tls_locally_signed_cert;

extern const ResourceType data_local_file, data_local_sensitive_file, data_tls_public_key;
extern const ResourceType data_external, data_remote_state;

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
