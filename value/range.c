#include "value/range.h"

#include "value/number.h"

#include <math.h>

static const Range any_number = {-INFINITY, INFINITY};
static const Range any_length = {0, INFINITY};

static Range number_range(const Value *number)
{
    Real storage;
    mpfr_srcptr real = real_of(&storage, number);
    return (Range){mpfr_get_d(real, MPFR_RNDD), mpfr_get_d(real, MPFR_RNDU)};
}

Range value_range(const Value *value)
{
    const Type *type = value->type;
    if (value->flags & VALUE_BOUNDED)
        return value->range;
    if (type->kind == TYPE_NUMBER && value_is_present(value))
        return number_range(value);
    if (type->kind == TYPE_TUPLE || type->kind == TYPE_OBJECT)
        return (Range){type->count, type->count};
    if (!value_has_items(value))
        return type_is_collection(type) ? any_length : any_number;
    /* A set's unknown items may all turn out to be the same. */
    bool may_shrink = type->kind == TYPE_SET && !value_is_wholly_known(value);
    return (Range){may_shrink ? 1 : value->length, value->length};
}

/* NULL where the length leaves more than the items open: a map's keys, or a set's repeats. */
static const Value *unknown_items(Arena *arena, const Type *type, size_t length)
{
    if (type->kind != TYPE_LIST && length > (type->kind == TYPE_SET))
        return NULL;
    if (type->kind == TYPE_MAP)
        return value_map(arena, type->element, NULL, 0);
    const Value **items = ARENA_ARRAY(arena, const Value *, length);
    for (size_t i = 0; i < length; i++)
        items[i] = value_unknown(arena, type->element);
    return (type->kind == TYPE_SET ? value_set : value_list)(arena, type->element, items, length);
}

const Value *value_unknown_within(Arena *arena, const Type *type, Range range, bool not_null)
{
    const Value *settled = not_null && range.least == range.most && type_is_collection(type)
                               ? unknown_items(arena, type, (size_t)range.least)
                               : NULL;
    if (settled)
        return settled;
    Value value = {type, VALUE_UNKNOWN | VALUE_BOUNDED | (not_null ? VALUE_NOT_NULL : 0),
                   .range = range};
    return arena_copy(arena, &value, sizeof value);
}

const Value *value_unknown_from(Arena *arena, const Type *type, const Value *source)
{
    bool not_null = value_is_never_null(source);
    if (!type_is_collection(type) || source->type->kind < TYPE_LIST)
        return not_null ? value_unknown_not_null(arena, type) : value_unknown(arena, type);
    Range range = value_range(source);
    if (type->kind == TYPE_SET)
        range.least = MIN(range.least, 1);
    return value_unknown_within(arena, type, range, not_null);
}

const Value *value_unknown_either(Arena *arena, const Type *type, const Value *a, const Value *b)
{
    bool not_null = value_is_never_null(a) && value_is_never_null(b);
    if ((type->kind != TYPE_NUMBER && !type_is_collection(type)) || !type_equal(a->type, b->type))
        return not_null ? value_unknown_not_null(arena, type) : value_unknown(arena, type);
    if (type->kind == TYPE_NUMBER && value_is_present(a) && value_identical(a, b))
        return a;
    Range first = value_range(a), second = value_range(b);
    Range both = {MIN(first.least, second.least), MAX(first.most, second.most)};
    return value_unknown_within(arena, type, both, not_null);
}
