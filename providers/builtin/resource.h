/* The built-in resource and data source types. The engine does what schemas can say: defaults,
 * unknown results, what forces a replacement, and carrying sensitive marks from arguments over. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_RESOURCE_H
#define HCLRUN_PROVIDERS_BUILTIN_RESOURCE_H

#include "schema/schema.h"

typedef struct {
    Arena *arena; /* for the result */
    Diags *diags;
    /* `value` is the planned object: arguments as written, and results unknown or, in an update,
     * as they were. In refresh and destroy it is the recorded object, and `body` is NULL. */
    Arguments arguments;
    const Value *prior; /* in an update; otherwise NULL */
    int cancel_fd;      /* for a slow type: readable once the run is interrupted; or -1 */
} ResourceCall;

/* Returns the object with every field of the schema, or reports and returns NULL. */
typedef const Value *ResourceAction(ResourceCall *call);

typedef struct {
    Schema schema;
    const char *provider; /* as Terraform's state names it: registry.terraform.io/hashicorp/local */
    int schema_version;   /* likewise */
    bool has_effect;      /* it changes something outside the state */
    bool is_slow;         /* create, update and destroy run on a thread of their own */

    ResourceAction *plan;    /* optional: adjusts the planned object of a create or an update */
    ResourceAction *create;  /* for a data source, reads it */
    ResourceAction *update;  /* optional: by default the planned object is the result */
    ResourceAction *refresh; /* optional: the object as it is now, or a null value if it is gone */
    bool (*destroy)(ResourceCall *call); /* optional */

    /* Optional: fills in an object of defaults from `id`. NULL if that is not of `import_form`. */
    const Value *(*import)(ResourceCall *call, Str id);
    const char *import_form;
} ResourceType;

/* NULL for an external type. */
const ResourceType *resource_type_find(Str name, bool is_data);

/* For the Catalog. Each schema is the first member of its ResourceType. */
extern const Schema *const resource_schemas[];
extern const Schema *const data_source_schemas[];

#endif
