/* The resource and data source types that are compiled in. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_BUILTIN_H
#define HCLRUN_PROVIDERS_BUILTIN_BUILTIN_H

#include "schema/resource_type.h"

/* For the Catalog. Each ends with NULL. */
extern const ResourceType *const builtin_resources[];
extern const ResourceType *const builtin_data_sources[];

#endif
