#include "engine/catalog.h"

#include "engine/provisioners/provisioners.h"
#include "engine/resources/resource.h"

const Catalog engine_catalog = {
    .resources = resource_schemas,
    .data_sources = data_source_schemas,
    .provisioners = provisioner_schemas,
    .connection = &connection_schema,
};
