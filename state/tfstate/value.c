#include "state/tfstate/value.h"

#include "value/convert.h"
#include "value/json.h"

#include <stdlib.h>

static const Value *value_of_type(Arena *arena, const Json *json, const Type *type)
{
    const Value *value = json && type ? value_from_json(arena, json) : NULL;
    return value ? value_convert(arena, value, type, NULL) : NULL;
}

const Value *tfstate_typed_value(Arena *arena, const Json *json)
{
    const Json *type = json_get(json, "type");
    return value_of_type(arena, json_get(json, "value"), type ? type_from_json(arena, type) : NULL);
}

/* An older provider wrote no such attribute. Its upgrade gives the default, and so no change. */
static const Value *absent_field(Arena *arena, const Field *field, const Type *type)
{
    if (field->block)
        return value_list(arena, type->element, NULL, 0);
    if (field->fallback)
        return value_convert(arena, value_string(arena, str_of(field->fallback)), type, NULL);
    return value_null(arena, type);
}

const Value *tfstate_attributes(Arena *arena, const Schema *schema, const Json *attributes,
                                const Json **culprit)
{
    const Type *type = schema_type(arena, schema);
    const Value **items = ARENA_ARRAY(arena, const Value *, type->count);

    for (size_t i = 0; i < type->count; i++) {
        const TypeMember *member = &type->members[i];
        const Field *field = schema_field(schema, member->name);
        const Json *json = json_get(attributes, field->name);
        if (!json)
            items[i] = absent_field(arena, field, member->type);
        else if (member->type->kind == TYPE_DYNAMIC && json->kind != JSON_NULL)
            items[i] = tfstate_typed_value(arena, json);
        else
            items[i] = value_of_type(arena, json, member->type);
        if (!items[i]) {
            *culprit = json;
            return NULL;
        }
        items[i] = value_mark_if(arena, items[i], field->flags & FIELD_SENSITIVE);
    }
    return value_object_of(arena, type, items);
}

/* Which item of `collection` a path's step names; its length if none. */
static size_t step_index(const Value *collection, const Json *step)
{
    const Json *key = json_get(step, "value");
    int64_t index;
    if (key && key->kind == JSON_OBJECT)
        key = json_get(key, "value");

    if (key && collection->length && type_is_mapping(collection->type)) {
        const Str *found =
            bsearch(&key->text, collection->keys, collection->length, sizeof(Str), str_order);
        return found ? (size_t)(found - collection->keys) : collection->length;
    }
    bool in_range = json_to_int(key, &index) && index >= 0 && index < collection->length;
    return in_range ? (size_t)index : collection->length;
}

typedef struct PathList {
    const Json *path;
    struct PathList *next;
} PathList;

/* `paths` have led to `value` in `depth` steps. They are dealt out to its items, so that each
 * collection is rebuilt once however many of its items are sensitive. */
static const Value *mark_paths(Arena *arena, const Value *value, PathList *paths, size_t depth)
{
    bool has_items = value_is_present(value) && !type_is_primitive(value->type);
    bool sensitive = false;
    PathList **dealt = has_items ? ARENA_ARRAY(arena, PathList *, value->length + 1) : NULL;

    for (PathList *next; paths; paths = next) {
        next = paths->next;
        if (paths->path->count == depth || !has_items || value->type->kind == TYPE_SET) {
            sensitive = true;
            continue;
        }
        size_t index = step_index(value, paths->path->items[depth]);
        paths->next = dealt[index];
        dealt[index] = paths;
    }
    if (has_items) {
        const Value **items = ARENA_ARRAY(arena, const Value *, value->length);
        for (size_t i = 0; i < value->length; i++)
            items[i] = dealt[i] ? mark_paths(arena, value->items[i], dealt[i], depth + 1)
                                : value->items[i];
        value = value_like(arena, value, items);
    }
    return value_mark_if(arena, value, sensitive);
}

const Value *tfstate_mark(Arena *arena, const Value *value, const Json *paths)
{
    PathList *list = NULL;
    for (size_t i = 0; paths && i < paths->count; i++) {
        if (paths->items[i]->count)
            list = arena_copy(arena, &(PathList){paths->items[i], list}, sizeof *list);
    }
    return list ? mark_paths(arena, value, list, 0) : value;
}
