/* Moving a value out of a scratch arena. Nothing outside that arena points into it, so a walk stops
 * at the first part that lives elsewhere. */
#include "value/number.h"
#include "value/value.h"

/* A part with fewer values, or a text with fewer bytes, is cheaper to copy again than to remember.
 */
enum {
    WORTH_SHARING_PARTS = 8,
    WORTH_SHARING_BYTES = 128,
};

/* Adopting a scratch arena saves a copy, but keeps its garbage. These bound that. */
enum {
    WORTH_ADOPTING_BYTES = 1 << 20,
    MAX_GARBAGE_RATIO = 8,
    MAX_ADOPTING_ARENA = 64 << 20,
};

typedef struct {
    Arena *to;
    const Arena *from;
    GHashTable *copies; /* from an original to its copy; made on first use */
    /* The last type that was copied, which the next item often shares. */
    const Type *last_type;
    const Type *last_copy;
} Keeper;

static const void *recall(const Keeper *keeper, const void *original)
{
    return keeper->copies ? g_hash_table_lookup(keeper->copies, original) : NULL;
}

static void remember(Keeper *keeper, const void *original, const void *copy)
{
    if (!keeper->copies)
        keeper->copies = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(keeper->copies, (void *)original, (void *)copy);
}

static Str keep_text(const Keeper *keeper, Str text)
{
    /* An empty slice may point just past what the arena handed out. */
    if (text.len == 0)
        return STR("");
    return arena_owns(keeper->from, text.ptr) ? str_copy(keeper->to, text) : text;
}

static const Str *keep_keys(Keeper *keeper, const Str *keys, size_t count)
{
    if (!arena_owns(keeper->from, keys))
        return keys;
    Str *copy = ARENA_ARRAY(keeper->to, Str, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = keep_text(keeper, keys[i]);
    return copy;
}

static const Value *keep_value(Keeper *keeper, const Value *value, const Value *model);
static const Type *keep_type(Keeper *keeper, const Type *type, const Type *model);

/* `kept`, if given, holds the copies of the items that the members describe. */
static const Type *copy_type(Keeper *keeper, const Type *type, const Value *const *kept)
{
    Type *copy = arena_copy(keeper->to, type, sizeof *type);
    if (type_is_collection(type)) {
        copy->element = kept ? kept[0]->type : keep_type(keeper, type->element, NULL);
        return copy;
    }
    if (type->keys)
        copy->keys = keep_keys(keeper, type->keys, type->count);
    TypeMember *members = arena_copy(keeper->to, type->members, type->count * sizeof *members);
    for (size_t i = 0; i < type->count; i++) {
        TypeMember *member = &members[i];
        const Type *neighbour = i ? members[i - 1].type : NULL;
        member->name = type->keys ? copy->keys[i] : keep_text(keeper, member->name);
        member->type = kept ? kept[i]->type : keep_type(keeper, member->type, neighbour);
        if (member->fallback)
            member->fallback = keep_value(keeper, member->fallback, NULL);
    }
    copy->members = members;
    return copy;
}

static const Type *keep_type_of(Keeper *keeper, const Type *type, const Type *model,
                                const Value *const *kept)
{
    if (type == keeper->last_type)
        return keeper->last_copy;
    if (type == &type_string || type == &type_number || !arena_owns(keeper->from, type))
        return type;
    const Type *copy = type->parts >= WORTH_SHARING_PARTS ? recall(keeper, type) : NULL;
    if (copy)
        return copy;
    copy = model && type_equal(type, model) ? model : copy_type(keeper, type, kept);
    if (type->parts >= WORTH_SHARING_PARTS && copy != model)
        remember(keeper, type, copy);
    keeper->last_type = type;
    keeper->last_copy = copy;
    return copy;
}

static const Type *keep_type(Keeper *keeper, const Type *type, const Type *model)
{
    return keep_type_of(keeper, type, model, NULL);
}

static bool same_keys(const Value *a, const Value *b)
{
    if (!type_is_mapping(a->type) || !type_is_mapping(b->type) || a->length != b->length)
        return false;
    for (size_t i = 0; a->keys != b->keys && i < a->length; i++) {
        if (!str_equal(a->keys[i], b->keys[i]))
            return false;
    }
    return true;
}

G_GNUC_NO_INLINE static const Value *keep_collection(Keeper *keeper, const Value *value,
                                                     const Value *model)
{
    if (model && !value_has_items(model))
        model = NULL;
    Value copy = *value;

    if (arena_owns(keeper->from, value->items)) {
        const Value **items = ARENA_ARRAY(keeper->to, const Value *, value->length);
        for (size_t i = 0; i < value->length; i++) {
            /* Without a model, an item is likely to resemble the one before it. */
            const Value *like = model && i < model->length ? model->items[i]
                                : i                        ? items[i - 1]
                                                           : NULL;
            items[i] = keep_value(keeper, value->items[i], like);
        }
        copy.items = items;
    }
    copy.type = keep_type_of(keeper, value->type, model ? model->type : NULL,
                             value->length ? copy.items : NULL);
    if (copy.type->keys)
        copy.keys = copy.type->keys;
    else if (model && same_keys(value, model))
        copy.keys = model->keys;
    else if (value->keys)
        copy.keys = keep_keys(keeper, value->keys, value->length);
    return arena_copy(keeper->to, &copy, sizeof copy);
}

static const Value *keep_single(Keeper *keeper, const Value *value, const Value *model)
{
    Value *copy = arena_copy(keeper->to, value, sizeof *value);
    if (value->type != &type_string && value->type != &type_number)
        copy->type = keep_type(keeper, value->type, model ? model->type : NULL);
    if (value->type->kind == TYPE_STRING)
        copy->text = keep_text(keeper, value_text(value)).ptr;
    else if ((value->flags & VALUE_BIG) && arena_owns(keeper->from, value->big))
        copy->big = number_copy_big(keeper->to, value->big);
    return copy;
}

/* Stricter than value_identical: marks, refinements and precisions must agree too. */
static bool interchangeable(const Value *a, const Value *b)
{
    if (a->flags != b->flags || a->length != b->length || a->parts != b->parts ||
        a->bytes != b->bytes || a->type->kind != b->type->kind)
        return false;
    if (a->type->kind == TYPE_STRING)
        return str_equal(value_text(a), value_text(b));
    if (a->flags & VALUE_BOUNDED)
        return a->range.least == b->range.least && a->range.most == b->range.most;
    if (!value_is_present(a))
        return true;
    if (a->type->kind == TYPE_BOOL)
        return a->boolean == b->boolean;
    if (a->type->kind == TYPE_NUMBER)
        return !(a->flags & VALUE_BIG) && a->integer == b->integer && a->precision == b->precision;
    if (a->type->kind == TYPE_MAP && !same_keys(a, b))
        return false;
    for (size_t i = 0; i < a->length; i++) {
        if (a->items[i] != b->items[i] && !interchangeable(a->items[i], b->items[i]))
            return false;
    }
    return true;
}

static const Value *keep_value(Keeper *keeper, const Value *value, const Value *model)
{
    if (value == model || !arena_owns(keeper->from, value))
        return value;
    bool large = value->parts >= WORTH_SHARING_PARTS || value->bytes >= WORTH_SHARING_BYTES;
    const Value *copy = large ? recall(keeper, value) : NULL;
    if (copy)
        return copy;
    if (model && interchangeable(value, model) && type_equal(value->type, model->type))
        return model;

    copy = value_has_items(value) ? keep_collection(keeper, value, model)
                                  : keep_single(keeper, value, model);
    if (large)
        remember(keeper, value, copy);
    return copy;
}

const Value *value_keep_like(Arena *to, const Arena *from, const Value *value, const Value *model)
{
    if (to == from)
        return value;
    Keeper keeper = {to, from};
    const Value *kept = keep_value(&keeper, value, model);
    if (keeper.copies)
        g_hash_table_unref(keeper.copies);
    return kept;
}

const Value *value_keep(Arena *to, const Arena *from, const Value *value)
{
    return value_keep_like(to, from, value, NULL);
}

const Value *value_keep_last(Arena *to, Arena *from, const Value *value)
{
    size_t size = value->parts * sizeof *value + value->bytes;
    size_t used = arena_used(from);
    if (used >= WORTH_ADOPTING_BYTES && used / MAX_GARBAGE_RATIO <= size &&
        arena_used(to) + used <= MAX_ADOPTING_ARENA && arena_owns(from, value)) {
        arena_adopt(to, from);
        return value;
    }
    const Value *kept = value_keep(to, from, value);
    arena_reset(from);
    return kept;
}
