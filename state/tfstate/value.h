/* Values as Terraform's state spells them. Results point into the JSON. */
#ifndef HCLRUN_STATE_TFSTATE_VALUE_H
#define HCLRUN_STATE_TFSTATE_VALUE_H

#include "base/json.h"
#include "schema/schema.h"

/* From {"value": ..., "type": ...}. NULL if the two do not fit. */
const Value *tfstate_typed_value(Arena *arena, const Json *json);

/* An object with the fields of `schema`. NULL if one does not fit, which `*culprit` then is. */
const Value *tfstate_attributes(Arena *arena, const Schema *schema, const Json *attributes,
                                const Json **culprit);

/* `value`, sensitive at each of the paths in "sensitive_attributes", which may be NULL. */
const Value *tfstate_mark(Arena *arena, const Value *value, const Json *paths);

#endif
