#include "engine/catalog.h"

#include "providers/builtin/resource.h"
#include "steps/types/provisioners.h"

const Catalog engine_catalog = {
    .resources = resource_schemas,
    .data_sources = data_source_schemas,
    .provisioners = provisioner_schemas,
    .connection = &connection_schema,
};
