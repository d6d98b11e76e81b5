/* The types that a configuration may use. */
#ifndef HCLRUN_SCHEMA_CATALOG_H
#define HCLRUN_SCHEMA_CATALOG_H

#include "schema/resource_type.h"

/* Each list ends with NULL. */
typedef struct {
    const ResourceType *const *resources;
    const ResourceType *const *data_sources;
    const Schema *const *provisioners;
    const Schema *const *ensures;
    const Schema *connection;
} Catalog;

/* NULL if no provider here has the type. */
const ResourceType *catalog_find(const Catalog *catalog, Str name, bool is_data);

/* For completion and suggestions. */
static inline const ResourceType *const *catalog_list(const Catalog *catalog, bool is_data)
{
    return is_data ? catalog->data_sources : catalog->resources;
}

#endif
