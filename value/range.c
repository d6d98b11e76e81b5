#include "value/range.h"

#include "value/number.h"

static const Range any_number = {INT64_MIN, INT64_MAX};
static const Range any_length = {0, INT64_MAX};

static Range number_range(const Value *number)
{
    int64_t integer;
    bool exact = value_is_present(number) && number_to_int(number, &integer) &&
                 integer > any_number.least && integer < any_number.most;
    return exact ? (Range){integer, integer} : any_number;
}

Range value_range(const Value *value)
{
    if (value->flags & VALUE_BOUNDED)
        return value->range;
    if (value->type->kind == TYPE_NUMBER)
        return number_range(value);
    if (!value_has_items(value))
        return type_is_collection(value->type) ? any_length : any_number;
    /* A set's unknown items may all turn out to be the same. */
    bool may_shrink = value->type->kind == TYPE_SET && !value_is_wholly_known(value);
    return (Range){may_shrink ? 1 : value->length, value->length};
}

const Value *value_unknown_within(Arena *arena, const Type *type, Range range)
{
    Value value = {type, VALUE_UNKNOWN | VALUE_NOT_NULL | VALUE_BOUNDED, .range = range};
    return arena_copy(arena, &value, sizeof value);
}

const Value *value_unknown_either(Arena *arena, const Type *type, const Value *a, const Value *b)
{
    if ((type->kind != TYPE_NUMBER && !type_is_collection(type)) || !type_equal(a->type, b->type))
        return value_unknown_not_null(arena, type);
    Range first = value_range(a), second = value_range(b);
    return value_unknown_within(
        arena, type, (Range){MIN(first.least, second.least), MAX(first.most, second.most)});
}
