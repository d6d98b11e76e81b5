/* Type conversion and unification, by Terraform's rules. */
#ifndef HCLRUN_VALUE_CONVERT_H
#define HCLRUN_VALUE_CONVERT_H

#include "value/value.h"

/* Keeps marks, and fills in optional attributes with their defaults. On failure returns NULL and,
 * if `why` is given, sets it to a phrase that holds no sensitive text, such as
 * `attribute "port": a number is required`. */
const Value *value_convert(Arena *arena, const Value *value, const Type *type, Str *why);

/* A type that all of `types` convert to, or NULL. */
const Type *type_unify(Arena *arena, const Type *const *types, size_t count);

#endif
