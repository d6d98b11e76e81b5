#include "mask/values.h"

#include "base/unicode.h"
#include "value/number.h"

typedef struct {
    Secrets *secrets;
    Arena *arena;
    bool by_marks;
} Masking;

/* With both marks it prints as sensitive, yet still differs from an equal value that the
 * configuration has marked, so a plan goes on showing that change. */
static const Value *hide(const Masking *masking, const Value *value)
{
    return value_add_marks(masking->arena, value, VALUE_MARKS);
}

static const Value *mask(const Masking *masking, const Value *value);

static const Value *mask_items(const Masking *masking, const Value *value)
{
    const Value **items = NULL;
    for (size_t i = 0; i < value->length; i++) {
        if (type_is_mapping(value->type) && secrets_would_mask(masking->secrets, value->keys[i]))
            return hide(masking, value);
        const Value *item = mask(masking, value->items[i]);
        if (item != value->items[i] && !items)
            items = arena_copy(masking->arena, value->items, value->length * sizeof *items);
        if (items)
            items[i] = item;
    }
    return items ? value_like(masking->arena, value, items) : value;
}

static const Value *mask(const Masking *masking, const Value *value)
{
    Arena *arena = masking->arena;
    if (!value_is_present(value) || value_is_sensitive(value) || value->type->kind == TYPE_BOOL)
        return value;
    if (value_has_items(value))
        return mask_items(masking, value);
    if (value->type->kind == TYPE_NUMBER) {
        bool is_secret = secrets_any(masking->secrets) &&
                         secrets_would_mask(masking->secrets, number_text(arena, value));
        return is_secret ? hide(masking, value) : value;
    }
    if (secrets_is_whole(masking->secrets, value_text(value)))
        return hide(masking, value);

    Str masked = secrets_mask(masking->secrets, arena, value_text(value));
    if (masked.ptr == value->text)
        return value;
    if (masking->by_marks || str_is(masked, MASK))
        return hide(masking, value);
    /* A match may have ended inside a character. */
    return value_string(arena, unicode_repair(arena, masked));
}

const Value *mask_value(Secrets *secrets, Arena *arena, const Value *value)
{
    return mask(&(Masking){secrets, arena, false}, value);
}

const Value *mask_value_by_marks(Secrets *secrets, Arena *arena, const Value *value)
{
    return mask(&(Masking){secrets, arena, true}, value);
}
