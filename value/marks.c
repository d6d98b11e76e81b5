/* The sensitive and ephemeral marks. */
#include "value/value.h"

const Value *value_set_marks(Arena *arena, const Value *value, Marks marks)
{
    unsigned flags = (value->flags & ~VALUE_MARKS) | marks;
    if (flags == value->flags || value_is_error(value))
        return value;
    Value *copy = arena_copy(arena, value, sizeof *value);
    copy->flags = (uint16_t)flags;
    return copy;
}

const Value *value_mark(Arena *arena, const Value *value)
{
    return value_add_marks(arena, value, VALUE_SENSITIVE);
}

const Value *value_unmark(Arena *arena, const Value *value)
{
    return value_set_marks(arena, value, 0);
}

const Value *value_unmark_deep(Arena *arena, const Value *value)
{
    if (!(value->flags & VALUE_HOLDS_MARKS))
        return value_unmark(arena, value);
    const Value **items = ARENA_ARRAY(arena, const Value *, value->length);
    for (size_t i = 0; i < value->length; i++)
        items[i] = value_unmark_deep(arena, value->items[i]);

    Value *copy = arena_copy(arena, value, sizeof *value);
    copy->flags &= ~(VALUE_MARKS | VALUE_HOLDS_MARKS);
    copy->items = items;
    return copy;
}

const Value *value_without_ephemeral(Arena *arena, const Value *value)
{
    if (!value_has_ephemeral(value))
        return value;
    if (value->flags & VALUE_EPHEMERAL) {
        const Value *null = value_is_known(value) ? value_null(arena, value->type)
                                                  : value_unknown(arena, value->type);
        return value_add_marks(arena, null, value->flags & VALUE_SENSITIVE);
    }
    const Value **items = ARENA_ARRAY(arena, const Value *, value->length);
    for (size_t i = 0; i < value->length; i++)
        items[i] = value_without_ephemeral(arena, value->items[i]);
    return value_like(arena, value, items);
}

/* The item of `other` at the path of item number `index` of `value`, or NULL. */
static const Value *counterpart(const Value *value, size_t index, const Value *other)
{
    if (!value_has_items(other) || type_is_mapping(value->type) != type_is_mapping(other->type))
        return NULL;
    if (type_is_mapping(value->type))
        return value_get(other, value->keys[index]);
    return index < other->length ? other->items[index] : NULL;
}

const Value *value_mark_like(Arena *arena, const Value *value, const Value *model)
{
    if ((model->flags & VALUE_HOLDS_MARKS) && value_has_items(value)) {
        /* A set's items have no paths. */
        if (value->type->kind == TYPE_SET)
            return value_add_marks(arena, value, value_marks_deep(model));
        const Value **items = ARENA_ARRAY(arena, const Value *, value->length);
        for (size_t i = 0; i < value->length; i++) {
            const Value *other = counterpart(value, i, model);
            items[i] = other ? value_mark_like(arena, value->items[i], other) : value->items[i];
        }
        value = value_like(arena, value, items);
    }
    return value_add_marks(arena, value, value_marks(model));
}

/* Whether `b`, which may be NULL, has the marks of `a` at each path. */
static bool marks_within(const Value *a, const Value *b)
{
    if (!value_has_sensitive(a))
        return true;
    if (!b || (value_marks(a) & ~value_marks(b)))
        return false;
    for (size_t i = 0; (a->flags & VALUE_HOLDS_MARKS) && i < a->length; i++) {
        if (!marks_within(a->items[i], counterpart(a, i, b)))
            return false;
    }
    return true;
}

bool value_same_marks(const Value *a, const Value *b)
{
    return marks_within(a, b) && marks_within(b, a);
}
