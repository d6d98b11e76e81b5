/* Whether two values are the same. */
#include "value/number.h"
#include "value/range.h"

/* For present primitives of one type. */
static bool same_primitive(const Value *a, const Value *b)
{
    if (a->type->kind == TYPE_BOOL)
        return a->boolean == b->boolean;
    if (a->type->kind == TYPE_NUMBER)
        return number_equal(a, b);
    return str_equal(value_text(a), value_text(b));
}

/* For collections of one type: whether their items pair up. */
static bool same_layout(const Value *a, const Value *b)
{
    if (a->length != b->length)
        return false;
    for (size_t i = 0; a->type->kind == TYPE_MAP && i < a->length; i++) {
        if (!str_equal(a->keys[i], b->keys[i]))
            return false;
    }
    return true;
}

static bool same_content(const Value *a, const Value *b)
{
    if (a == b)
        return true;
    if (!value_is_present(a) || !value_is_present(b))
        return value_is_null(a) == value_is_null(b) && value_is_known(a) == value_is_known(b);
    if (type_is_primitive(a->type))
        return same_primitive(a, b);
    if (!same_layout(a, b))
        return false;
    for (size_t i = 0; i < a->length; i++) {
        if (!same_content(a->items[i], b->items[i]))
            return false;
    }
    return true;
}

bool value_identical(const Value *a, const Value *b)
{
    return type_equal(a->type, b->type) && same_content(a, b);
}

/* Whether `type` is `pattern` with something in place of each `any`. */
static bool conforms(const Type *type, const Type *pattern)
{
    if (pattern->kind == TYPE_DYNAMIC || type == pattern)
        return true;
    if (type->kind != pattern->kind)
        return false;
    if (type_is_collection(type))
        return conforms(type->element, pattern->element);
    if (!type_is_primitive(type) && !type_same_members(type, pattern))
        return false;
    for (size_t i = 0; i < type->count; i++) {
        if (!conforms(type->members[i].type, pattern->members[i].type))
            return false;
    }
    return true;
}

static bool type_is_settled(const Value *value)
{
    if (!value_is_known(value))
        return !type_has_dynamic(value->type);
    for (size_t i = 0; (value->flags & VALUE_HOLDS_UNKNOWN) && i < value->length; i++) {
        if (!type_is_settled(value->items[i]))
            return false;
    }
    return true;
}

static Equality equals_unknown(const Value *known, const Value *unknown)
{
    if (value_is_null(known))
        return value_is_never_null(unknown) ? EQUALITY_FALSE : EQUALITY_UNKNOWN;
    if (!conforms(known->type, unknown->type))
        return EQUALITY_FALSE;
    if (unknown->type->kind == TYPE_STRING &&
        !str_starts_with(value_text(known), value_text(unknown)))
        return EQUALITY_FALSE;
    Range actual = value_range(known), possible = value_range(unknown);
    if (range_is_below(actual, possible) || range_is_below(possible, actual))
        return EQUALITY_FALSE;
    return EQUALITY_UNKNOWN;
}

/* For collections of one type, with unknowns in at least one. The first pair of items that is not
 * known to be equal decides. */
static Equality equal_items(const Value *a, const Value *b)
{
    if (a->type->kind == TYPE_SET)
        return EQUALITY_UNKNOWN;
    if (!same_layout(a, b))
        return EQUALITY_FALSE;
    for (size_t i = 0; i < a->length; i++) {
        Equality equality = value_equals(a->items[i], b->items[i]);
        if (equality != EQUALITY_TRUE)
            return equality;
    }
    return EQUALITY_TRUE;
}

Equality value_equals(const Value *a, const Value *b)
{
    if (!value_is_known(a))
        return value_is_known(b) ? equals_unknown(b, a) : EQUALITY_UNKNOWN;
    if (!value_is_known(b))
        return equals_unknown(a, b);
    if (value_is_null(a) || value_is_null(b))
        return value_is_null(a) == value_is_null(b) ? EQUALITY_TRUE : EQUALITY_FALSE;
    if (value_is_wholly_known(a) && value_is_wholly_known(b))
        return value_identical(a, b) ? EQUALITY_TRUE : EQUALITY_FALSE;

    if (!type_is_settled(a) || !type_is_settled(b)) {
        bool may_match = conforms(a->type, b->type) || conforms(b->type, a->type);
        return may_match ? EQUALITY_UNKNOWN : EQUALITY_FALSE;
    }
    return type_equal(a->type, b->type) ? equal_items(a, b) : EQUALITY_FALSE;
}
