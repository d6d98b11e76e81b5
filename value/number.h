/* Exact numbers: an int64_t where that fits, and otherwise a 512-bit float, as in Terraform. */
#ifndef HCLRUN_VALUE_NUMBER_H
#define HCLRUN_VALUE_NUMBER_H

#include "value/value.h"

/* NULL if `text` is not a decimal number. */
const Value *number_parse(Arena *arena, Str text);

/* Plain decimal, with the fewest digits that read back. */
Str number_text(Arena *arena, const Value *number);

/* False if the number is not whole, or does not fit. */
bool number_to_int(const Value *number, int64_t *integer);

int number_compare(const Value *a, const Value *b);

#endif
