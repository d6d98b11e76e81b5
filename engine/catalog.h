/* The block types that the engine implements, for config_load. */
#ifndef HCLRUN_ENGINE_CATALOG_H
#define HCLRUN_ENGINE_CATALOG_H

#include "schema/schema.h"

extern const Catalog engine_catalog;

#endif
