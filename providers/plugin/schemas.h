/* A provider's schemas, from their packed messages. Any input is safe: each function returns NULL
 * or false for one that is not valid. Results live in `arena`. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_SCHEMAS_H
#define HCLRUN_PROVIDERS_PLUGIN_SCHEMAS_H

#include "funcs/function.h"
#include "schema/schema.h"

/* From a Schema message of protocol 5 or 6. */
bool schema_unpack(Arena *arena, Str packed, int protocol, const char *name, Schema *schema,
                   int64_t *version);

/* From an IdentitySchema message. */
const Schema *identity_schema_unpack(Arena *arena, Str packed, int64_t *version);

/* From a Function message. It sets all but the name and the body. */
bool function_unpack(Arena *arena, Str packed, Function *function);

#endif
