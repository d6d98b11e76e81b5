#include "engine/catalog.h"

#include "providers/builtin/builtin.h"
#include "steps/types/provisioners.h"

const Catalog engine_catalog = {
    .resources = builtin_resources,
    .data_sources = builtin_data_sources,
    .provisioners = provisioner_schemas,
    .connection = &connection_schema,
};
