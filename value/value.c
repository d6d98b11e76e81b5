/* Building values, and looking into them. */
#include "value/value.h"

#include "base/unicode.h"
#include "value/limits.h"
#include "value/number.h"
#include "value/set.h"

#include <stdlib.h>

/* Most objects are this small, and are sorted or searched sooner than a general method gets
 * started. */
enum {
    MAX_SMALL_OBJECT = 12
};

const Value value_error = {&type_dynamic, VALUE_UNKNOWN | VALUE_ERROR};

static Value *make(Arena *arena, const Type *type, uint16_t flags)
{
    Value *value = ARENA_NEW(arena, Value);
    value->type = type;
    value->flags = flags;
    return value;
}

const Value *value_null(Arena *arena, const Type *type)
{
    static const Value untyped = {&type_dynamic, VALUE_NULL};
    static const Value string = {&type_string, VALUE_NULL};
    return type == &type_dynamic  ? &untyped
           : type == &type_string ? &string
                                  : make(arena, type, VALUE_NULL);
}

const Value *value_unknown(Arena *arena, const Type *type)
{
    static const Value untyped = {&type_dynamic, VALUE_UNKNOWN};
    static const Value string = {&type_string, VALUE_UNKNOWN};
    return type == &type_dynamic  ? &untyped
           : type == &type_string ? &string
                                  : make(arena, type, VALUE_UNKNOWN);
}

const Value *value_unknown_not_null(Arena *arena, const Type *type)
{
    /* Terraform knows nothing of a value whose type it does not know. */
    if (type->kind == TYPE_DYNAMIC)
        return value_unknown(arena, type);
    return make(arena, type, VALUE_UNKNOWN | VALUE_NOT_NULL);
}

const Value *value_unknown_string(Arena *arena, Str prefix)
{
    Value *value = make(arena, &type_string, VALUE_UNKNOWN | VALUE_NOT_NULL);
    value->text = prefix.ptr;
    value->length = (uint32_t)prefix.len;
    return value;
}

const Value *value_bool(bool truth)
{
    static const Value both[] = {{&type_bool, .boolean = false}, {&type_bool, .boolean = true}};
    return &both[truth];
}

const Value *value_int(Arena *arena, int64_t integer)
{
    Value *value = make(arena, &type_number, 0);
    value->integer = integer;
    value->precision = INTEGER_PRECISION;
    return value;
}

static const Value *normal_string(Arena *arena, Str text)
{
    Value *value = make(arena, &type_string, 0);
    value->text = text.ptr ? text.ptr : "";
    value->length = value->bytes = limit_add(0, text.len);
    return value;
}

const Value *value_string(Arena *arena, Str text)
{
    return normal_string(arena, unicode_nfc(arena, text));
}

const Value *value_key(Arena *arena, const Value *mapping, size_t index)
{
    return normal_string(arena, mapping->keys[index]);
}

static Value *with_items(Arena *arena, const Type *type, const Str *keys, const Value *const *items,
                         size_t count)
{
    Value *value = make(arena, type, 0);
    value->items = items;
    value->keys = keys;
    value->length = (uint32_t)count;

    uint64_t parts = count;
    uint64_t bytes = 0;
    unsigned depth = 0;
    unsigned flags = 0;
    for (size_t i = 0; i < count; i++) {
        const Value *item = items[i];
        flags |= item->flags;
        parts += item->parts;
        bytes += item->bytes + (keys ? keys[i].len : 0);
        depth = MAX(depth, item->depth);
    }
    if (flags & (VALUE_UNKNOWN | VALUE_HOLDS_UNKNOWN))
        value->flags |= VALUE_HOLDS_UNKNOWN;
    value->flags |= (flags | flags << VALUE_HOLDS_SHIFT) & VALUE_HOLDS_MARKS;
    value->parts = limit_add(0, parts);
    value->bytes = limit_add(0, bytes);
    value->depth = (uint16_t)MIN(depth + 1, UINT16_MAX);
    return value;
}

static TypeMember *member_types(Arena *arena, const Value *const *items, size_t count)
{
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, count);
    for (size_t i = 0; i < count; i++)
        members[i].type = items[i]->type;
    return members;
}

const Value *value_tuple(Arena *arena, const Value **items, size_t count)
{
    const Type *type = type_tuple(arena, member_types(arena, items, count), count);
    return with_items(arena, type, NULL, items, count);
}

const Value *value_list(Arena *arena, const Type *element, const Value **items, size_t count)
{
    return with_items(arena, type_collection(arena, TYPE_LIST, element), NULL, items, count);
}

const Value *value_set(Arena *arena, const Type *element, const Value **items, size_t count)
{
    const Type *type = type_collection(arena, TYPE_SET, element);
    Value *unordered = with_items(arena, type, NULL, items, count);
    /* Ordering reads every item whole. The caller is about to refuse this one. */
    if (limit_value(unordered))
        return unordered;

    Marks marks = value_marks_deep(unordered);
    for (size_t i = 0; marks && i < count; i++)
        items[i] = value_unmark_deep(arena, items[i]);
    Value *set = with_items(arena, type, NULL, items, set_arrange(items, count));
    set->flags |= marks;
    return set;
}

static int compare_entries(const void *a, const void *b, void *unused)
{
    (void)unused;
    return str_compare(((const Entry *)a)->key, ((const Entry *)b)->key);
}

void entries_sort(Entry *entries, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        Entry entry = entries[next];
        size_t at = next;
        for (; at > 0 && str_compare(entries[at - 1].key, entry.key) > 0; at--) {
            if (count > MAX_SMALL_OBJECT) {
                /* Unlike qsort, this one is stable. */
                g_qsort_with_data(entries, (int)count, sizeof *entries, compare_entries, NULL);
                return;
            }
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

/* Sorts by key and keeps the last of equal keys. Returns how many are left. */
static size_t arrange_entries(Entry *entries, size_t count)
{
    entries_sort(entries, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || !str_equal(entries[i].key, entries[i + 1].key))
            entries[kept++] = entries[i];
    }
    return kept;
}

static const Value **entry_values(Arena *arena, const Entry *entries, size_t count)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = entries[i].value;
    return items;
}

const Value *value_map(Arena *arena, const Type *element, Entry *entries, size_t count)
{
    count = arrange_entries(entries, count);
    Str *keys = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = entries[i].key;
    return with_items(arena, type_collection(arena, TYPE_MAP, element), keys,
                      entry_values(arena, entries, count), count);
}

const Value *value_object(Arena *arena, Entry *entries, size_t count)
{
    count = arrange_entries(entries, count);
    const Value **items = entry_values(arena, entries, count);
    TypeMember *members = member_types(arena, items, count);
    for (size_t i = 0; i < count; i++)
        members[i].name = entries[i].key;
    const Type *type = type_object(arena, members, count);
    return with_items(arena, type, type->keys, items, count);
}

/* A tuple or object with the members of `type`. */
static Value *with_members(Arena *arena, const Type *type, const Value **items)
{
    bool fits = type->kind == TYPE_TUPLE || type->keys;
    for (size_t i = 0; fits && i < type->count; i++)
        fits = !type->members[i].optional && type_equal(type->members[i].type, items[i]->type);
    if (!fits)
        type = type_like(arena, type, member_types(arena, items, type->count));
    return with_items(arena, type, type->keys, items, type->count);
}

const Value *value_object_of(Arena *arena, const Type *type, const Value **items)
{
    return with_members(arena, type, items);
}

const Value *value_like(Arena *arena, const Value *model, const Value **items)
{
    if (model->type->kind == TYPE_SET) {
        const Value *set = value_set(arena, model->type->element, items, model->length);
        return value_add_marks(arena, set, value_marks(model));
    }
    Value *value = type_is_collection(model->type)
                       ? with_items(arena, model->type, model->keys, items, model->length)
                       : with_members(arena, model->type, items);
    value->flags |= value_marks(model);
    return value;
}

const Value *value_collect(Arena *arena, TypeKind kind, const Str *keys, const Value **items,
                           size_t count)
{
    const Type *element = &type_dynamic;
    for (size_t i = 0; i < count; i++) {
        if (element->kind == TYPE_DYNAMIC)
            element = items[i]->type;
        else if (items[i]->type->kind != TYPE_DYNAMIC && !type_equal(element, items[i]->type))
            return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (items[i]->type->kind != element->kind)
            items[i] = make(arena, element, items[i]->flags & ~VALUE_ERROR);
    }
    if (kind == TYPE_SET)
        return value_set(arena, element, items, count);
    return with_items(arena, type_collection(arena, kind, element), kind == TYPE_MAP ? keys : NULL,
                      items, count);
}

static const Str *find_key(const Value *mapping, Str key)
{
    /* Most keys differ in length, which a test of equality sees at once and one of order does not.
     */
    if (mapping->length <= MAX_SMALL_OBJECT) {
        for (size_t i = 0; i < mapping->length; i++) {
            if (str_equal_short(mapping->keys[i], key))
                return &mapping->keys[i];
        }
        return NULL;
    }
    return bsearch(&key, mapping->keys, mapping->length, sizeof key, str_order);
}

const Value *value_get(const Value *mapping, Str key)
{
    const Str *found = find_key(mapping, key);
    return found ? mapping->items[found - mapping->keys] : NULL;
}

const Value *value_with(Arena *arena, const Value *object, Str name, const Value *attribute)
{
    const Str *found = find_key(object, name);
    if (found) {
        const Value **items = arena_copy(arena, object->items, object->length * sizeof *items);
        items[found - object->keys] = attribute;
        return value_like(arena, object, items);
    }
    Entry *entries = ARENA_ARRAY(arena, Entry, object->length + 1);
    for (size_t i = 0; i < object->length; i++)
        entries[i] = (Entry){object->keys[i], object->items[i]};
    entries[object->length] = (Entry){name, attribute};
    return value_add_marks(arena, value_object(arena, entries, object->length + 1),
                           value_marks(object));
}
