/* Type conversion and unification, by Terraform's rules. */
#ifndef HCLRUN_VALUE_CONVERT_H
#define HCLRUN_VALUE_CONVERT_H

#include "value/value.h"

/* Keeps marks, and fills in optional attributes with their defaults. On failure returns NULL and,
 * if `why` is given, sets it to a phrase that holds no sensitive text, such as
 * `attribute "port": a number is required`. */
const Value *value_convert(Arena *arena, const Value *value, const Type *type, Str *why);

/* Whether some value of type `from` converts to `to`, as a string may to a number. */
bool type_converts(Arena *arena, const Type *from, const Type *to);

/* A constraint without its optional() markers: the type of a null that satisfies it. */
const Type *type_plain(Arena *arena, const Type *type);

/* A type that all of `types` convert to, in the sense of type_converts, or NULL. */
const Type *type_unify(Arena *arena, const Type *const *types, size_t count);

/* The element type of the list that a tuple converts to, or the map that an object does, when the
 * constraint says `any`. NULL if there is none, or the type has no members. */
const Type *type_unify_members(Arena *arena, const Type *type);

#endif
