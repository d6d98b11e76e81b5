#include "providers/plugin/encoding.h"

#include "value/json.h"
#include "value/limits.h"

const Type *encoding_item_type(const Type *type, size_t index, Str key)
{
    if (type_is_collection(type))
        return type->element;
    if (type->kind == TYPE_TUPLE)
        return index < type->count ? type->members[index].type : NULL;
    if (type->kind != TYPE_OBJECT)
        return NULL;
    /* Attributes mostly come in order. */
    if (index < type->count && str_equal(type->members[index].name, key))
        return type->members[index].type;
    const TypeMember *member = type_member(type, key);
    return member ? member->type : NULL;
}

static const Value *collect_object(Arena *arena, const Type *type, const Entry *entries,
                                   size_t count)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, type->count);
    for (size_t i = 0; i < count; i++)
        items[type_member(type, entries[i].key) - type->members] = entries[i].value;
    for (size_t i = 0; i < type->count; i++)
        items[i] = items[i] ? items[i] : value_null(arena, type->members[i].type);
    return value_object_of(arena, type, items);
}

const Value *encoding_collect(Arena *arena, const Type *type, Entry *entries, size_t count)
{
    if (type->kind == TYPE_OBJECT)
        return collect_object(arena, type, entries, count);
    if (type->kind == TYPE_MAP)
        entries_sort(entries, count);

    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    Str *keys = type->kind == TYPE_MAP ? ARENA_ARRAY(arena, Str, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        items[i] = entries[i].value;
        if (keys && i > 0 && str_equal(entries[i].key, keys[i - 1]))
            return NULL;
        if (keys)
            keys[i] = entries[i].key;
    }
    if (type->kind == TYPE_TUPLE)
        return count == type->count ? value_tuple(arena, items, count) : NULL;
    if (count && type_has_dynamic(type))
        return value_collect(arena, type->kind, keys, items, count);
    if (type->kind == TYPE_MAP)
        return value_map(arena, type->element, entries, count);
    return (type->kind == TYPE_SET ? value_set : value_list)(arena, type->element, items, count);
}

const Type *type_of_json_text(Arena *arena, Str text)
{
    const Json *json = json_parse(arena, text, &(JsonError){0});
    const Type *type = json ? type_from_json(arena, json) : NULL;
    return type && type->depth <= MAX_VALUE_DEPTH ? type : NULL;
}
