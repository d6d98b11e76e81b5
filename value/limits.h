/* How large a value may be. Constructors never refuse: the evaluator tests what they return, and
 * whatever could allocate far more than it was given tests the size first. */
#ifndef HCLRUN_VALUE_LIMITS_H
#define HCLRUN_VALUE_LIMITS_H

#include "value/value.h"

enum {
    /* As much as file() may read. */
    MAX_STRING_SIZE = 256 << 20,
    /* Value.parts. A hundred for each of 100,000 instances, and still converted in a second. */
    MAX_VALUE_PARTS = 10 * 1000 * 1000,
    /* Value.bytes, which bounds what printing or encoding a value takes. */
    MAX_VALUE_BYTES = 1 << 30,
    /* Walks recurse, and must fit a worker thread's stack. */
    MAX_VALUE_DEPTH = 1000,
    /* Numbers print in full, so this is about the most digits that one has. */
    MAX_NUMBER_EXPONENT = 100000,
};

/* Each gives NULL within the limits, and otherwise a phrase that names the one passed, such as
 * "a string may be at most 256 MiB". */
static inline const char *limit_string(uint64_t bytes)
{
    return bytes > MAX_STRING_SIZE ? "a string may be at most 256 MiB" : NULL;
}

const char *limit_parts(uint64_t parts);
const char *limit_structure(const Value *value); /* which is no string */

static inline const char *limit_value(const Value *value)
{
    return value->type->kind == TYPE_STRING ? limit_string(value->length) : limit_structure(value);
}

/* For the sizes in Value and Type, which stop at the top instead of wrapping. */
static inline uint32_t limit_add(uint32_t size, uint64_t more)
{
    return (uint32_t)MIN(size + more, UINT32_MAX);
}

/* The phrase for a number that is out of range. */
extern const char limit_number[];

#endif
