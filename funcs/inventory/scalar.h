/* Scalars as Ansible reads them, which is by YAML 1.1's rules and not by yamldecode's. */
#ifndef HCLRUN_FUNCS_INVENTORY_SCALAR_H
#define HCLRUN_FUNCS_INVENTORY_SCALAR_H

#include "value/value.h"

#define OCTAL_DIGITS "01234567"
#define DECIMAL_DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* What text with no quotes or tag means. A date stays a string, in ISO 8601's form. */
const Value *scalar_resolve(Arena *arena, Str text);

/* Underscores are skipped. NULL if there is no digit, or the number is too large. */
const Value *scalar_number(Arena *arena, Str text, int base);

/* `number` may be NULL. */
const Value *scalar_signed(Arena *arena, const Value *number, bool negative);

/* A scalar as the key of an object, spelt as JSON would. */
Str scalar_key(Arena *arena, const Value *scalar);

#endif
