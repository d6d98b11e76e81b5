#include "schema/catalog.h"

const ResourceType *catalog_find(const Catalog *catalog, Str name, bool is_data)
{
    for (const ResourceType *const *type = catalog_list(catalog, is_data); *type; type++) {
        if (str_is(name, (*type)->schema.name))
            return *type;
    }
    return NULL;
}
