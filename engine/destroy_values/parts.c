/* Taking collections apart and putting them together, whatever their kind. */
#include "engine/destroy_values/internal.h"

#include "value/convert.h"
#include "value/number.h"

const Value *part_key(Arena *arena, const Value *collection, size_t number)
{
    return type_is_mapping(collection->type) ? value_key(arena, collection, number)
                                             : value_int(arena, (int64_t)number);
}

const Value *part_at(Arena *arena, const Value *collection, const Value *key)
{
    if (!collection || !value_has_items(collection))
        return NULL;
    bool is_mapping = type_is_mapping(collection->type);
    key = value_convert(arena, key, is_mapping ? &type_string : &type_number, NULL);

    const Value *item = NULL;
    int64_t index;
    if (key && is_mapping)
        item = value_get(collection, value_text(key));
    else if (key && number_to_int(key, &index) && index >= 0 && index < collection->length)
        item = collection->items[index];
    return item ? value_add_marks(arena, item, value_marks(collection)) : NULL;
}

const Value *parts_replace(Arena *arena, const Value *collection, const Value **items)
{
    bool keeps_type = true;
    for (size_t i = 0; type_is_collection(collection->type) && i < collection->length; i++)
        keeps_type &= type_equal(items[i]->type, collection->type->element);
    if (keeps_type)
        return value_like(arena, collection, items);
    if (!type_is_mapping(collection->type))
        return value_tuple(arena, items, collection->length);

    Entry *entries = ARENA_ARRAY(arena, Entry, collection->length);
    for (size_t i = 0; i < collection->length; i++)
        entries[i] = (Entry){collection->keys[i], items[i]};
    return value_object(arena, entries, collection->length);
}
