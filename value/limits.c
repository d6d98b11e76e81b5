#include "value/limits.h"

const char limit_number[] = "a number's exponent may be at most 100,000";

const char *limit_parts(uint64_t parts)
{
    return parts > MAX_VALUE_PARTS ? "a value may hold at most 10,000,000 elements, at all depths"
                                   : NULL;
}

const char *limit_structure(const Value *value)
{
    if (value->depth > MAX_VALUE_DEPTH || value->type->depth > MAX_VALUE_DEPTH)
        return "a value may be nested at most 1,000 levels deep";
    if (value->bytes > MAX_VALUE_BYTES)
        return "a value may hold at most 1 GiB of text";
    /* A null or an empty list has no parts of its own, yet its type may have many. */
    return limit_parts(MAX(value->parts, value->type->parts));
}
