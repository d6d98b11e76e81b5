/* The provisioner types, and the connection block that they share. */
#ifndef HCLRUN_STEPS_TYPES_PROVISIONERS_H
#define HCLRUN_STEPS_TYPES_PROVISIONERS_H

#include "steps/connection/connection.h"

/* For the Catalog. */
extern const Schema *const provisioner_schemas[];

#endif
