/* What is known of a number, or of a collection's length, before apply. It lets
 * `length(toset(ids)) > 0` decide a count, as it does in Terraform. */
#ifndef HCLRUN_VALUE_RANGE_H
#define HCLRUN_VALUE_RANGE_H

#include "value/value.h"

/* The bounds of a number, or of the length of a collection. `value` may be unknown. */
Range value_range(const Value *value);

/* An unknown number, list, set or map within `range`. A list that is not null and has an exact
 * length is known, with unknown items, and so is whatever must be empty. */
const Value *value_unknown_within(Arena *arena, const Type *type, Range range, bool not_null);

/* An unknown of `type` that is null if `source` is, and has an item for each of its items. */
const Value *value_unknown_from(Arena *arena, const Type *type, const Value *source);

/* A value of `type` that will turn out to be `a` or `b`. */
const Value *value_unknown_either(Arena *arena, const Type *type, const Value *a, const Value *b);

/* Whether all of `a` is less than all of `b`. */
static inline bool range_is_below(Range a, Range b)
{
    return a.most < b.least;
}

#endif
