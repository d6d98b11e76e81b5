/* The `facts` attribute of a resource that has a connection: what its host says of itself. */
#ifndef HCLRUN_SCHEMA_FACTS_H
#define HCLRUN_SCHEMA_FACTS_H

#include "value/value.h"

#define FACTS_NAME "facts"

extern const Type facts_type;

/* `instance` with the attribute, which is unknown if `facts` is NULL. */
const Value *facts_attach(Arena *arena, const Value *instance, const Value *facts);

#endif
