/* Values to and from JSON, as Terraform maps them. */
#ifndef HCLRUN_VALUE_JSON_H
#define HCLRUN_VALUE_JSON_H

#include "base/json.h"
#include "value/value.h"

/* Ignores marks. Unknowns are left out of a map or object, and are null elsewhere. */
void value_to_json(JsonWriter *json, const Value *value);

/* Arrays become tuples and objects objects. NULL for a number that is out of range. */
const Value *value_from_json(Arena *arena, const Json *json);

/* Terraform's notation: "string", ["list","string"]. type_from_json gives NULL for any other. */
void type_to_json(JsonWriter *json, const Type *type);
const Type *type_from_json(Arena *arena, const Json *json);

#endif
