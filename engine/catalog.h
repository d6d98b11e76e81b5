/* The block types that the engine implements, for config_load. */
#ifndef HCLRUN_ENGINE_CATALOG_H
#define HCLRUN_ENGINE_CATALOG_H

#include "config/address.h"
#include "schema/catalog.h"

extern const Catalog engine_catalog;

/* The type of the instance at `address`, for where no configuration is loaded; or NULL. */
static inline const ResourceType *engine_type_at(const Address *address)
{
    return catalog_find(&engine_catalog, address->type, address->is_data);
}

#endif
