/* The provisioner types, and the connection block that they share. */
#ifndef HCLRUN_ENGINE_PROVISIONERS_PROVISIONERS_H
#define HCLRUN_ENGINE_PROVISIONERS_PROVISIONERS_H

#include "config/schema.h"

/* For the Catalog. */
extern const Schema *const provisioner_schemas[];
extern const Schema connection_schema;

#endif
