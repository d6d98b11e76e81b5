#include "value/json.h"

#include "base/unicode.h"
#include "value/number.h"

static void number_to_json(JsonWriter *json, const Value *number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    number_append(text, number);
    /* JSON has no infinity, but the string converts back to one. */
    (number_is_infinite(number) ? json_string : json_raw)(json, (Str){text->str, text->len});
}

static void items_to_json(JsonWriter *json, const Value *value)
{
    bool mapping = type_is_mapping(value->type);
    json_open(json, mapping ? '{' : '[');
    for (size_t i = 0; i < value->length; i++) {
        if (mapping && !value_is_known(value->items[i]))
            continue;
        if (mapping)
            json_key(json, value->keys[i]);
        value_to_json(json, value->items[i]);
    }
    json_close(json, mapping ? '}' : ']');
}

void value_to_json(JsonWriter *json, const Value *value)
{
    if (!value_is_present(value))
        json_null(json);
    else if (value->type->kind == TYPE_BOOL)
        json_bool(json, value->boolean);
    else if (value->type->kind == TYPE_NUMBER)
        number_to_json(json, value);
    else if (value->type->kind == TYPE_STRING)
        json_string(json, value_text(value));
    else
        items_to_json(json, value);
}

/* The tree may be in an arena that dies first. */
static Str own_text(Arena *arena, Str text)
{
    return arena_owns(arena, text.ptr) ? text : str_copy(arena, text);
}

static Str own_key(Arena *arena, const Json *member)
{
    return unicode_nfc(arena, own_text(arena, member->key->text));
}

static const Value *tuple_from_json(Arena *arena, const Json *json)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, json->count);
    for (size_t i = 0; i < json->count; i++) {
        items[i] = value_from_json(arena, json->items[i]);
        if (!items[i])
            return NULL;
    }
    return value_tuple(arena, items, json->count);
}

static const Value *object_from_json(Arena *arena, const Json *json)
{
    Entry *entries = ARENA_ARRAY(arena, Entry, json->count);
    for (size_t i = 0; i < json->count; i++) {
        entries[i].key = own_key(arena, json->items[i]);
        entries[i].value = value_from_json(arena, json->items[i]);
        if (!entries[i].value)
            return NULL;
    }
    return value_object(arena, entries, json->count);
}

const Value *value_from_json(Arena *arena, const Json *json)
{
    switch (json->kind) {
    case JSON_NULL:
        return value_null(arena, &type_dynamic);
    case JSON_FALSE:
    case JSON_TRUE:
        return value_bool(json->kind == JSON_TRUE);
    case JSON_NUMBER:
        return number_parse(arena, json->text);
    case JSON_STRING:
        return value_string(arena, own_text(arena, json->text));
    case JSON_ARRAY:
        return tuple_from_json(arena, json);
    case JSON_OBJECT:
        return object_from_json(arena, json);
    }
    return NULL;
}

void type_to_json(JsonWriter *json, const Type *type)
{
    Str kind = str_of(type_kind_name(type->kind));
    if (type->kind < TYPE_LIST) {
        json_string(json, kind);
        return;
    }
    json_open(json, '[');
    json_string(json, kind);
    if (type_is_collection(type)) {
        type_to_json(json, type->element);
    } else {
        bool object = type->kind == TYPE_OBJECT;
        json_open(json, object ? '{' : '[');
        for (size_t i = 0; i < type->count; i++) {
            if (object)
                json_key(json, type->members[i].name);
            type_to_json(json, type->members[i].type);
        }
        json_close(json, object ? '}' : ']');
    }
    json_close(json, ']');
}

static bool names_kind(const Json *json, TypeKind kind)
{
    return json->kind == JSON_STRING && str_is(json->text, type_kind_name(kind));
}

static const Type *members_from_json(Arena *arena, const Json *json)
{
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, json->count);
    for (size_t i = 0; i < json->count; i++) {
        if (json->kind == JSON_OBJECT)
            members[i].name = own_key(arena, json->items[i]);
        members[i].type = type_from_json(arena, json->items[i]);
        if (!members[i].type)
            return NULL;
    }
    if (json->kind != JSON_OBJECT)
        return type_tuple(arena, members, json->count);
    const Type *object = type_object(arena, members, json->count);
    for (size_t i = 1; i < object->count; i++) {
        if (str_equal(object->members[i - 1].name, object->members[i].name))
            return NULL;
    }
    return object;
}

const Type *type_from_json(Arena *arena, const Json *json)
{
    static const Type *const simple[] = {&type_string, &type_number, &type_bool, &type_dynamic};
    for (size_t i = 0; i < G_N_ELEMENTS(simple); i++) {
        if (names_kind(json, simple[i]->kind))
            return simple[i];
    }
    if (json->kind != JSON_ARRAY || json->count != 2)
        return NULL;

    const Json *name = json->items[0];
    const Json *argument = json->items[1];
    if ((names_kind(name, TYPE_TUPLE) && argument->kind == JSON_ARRAY) ||
        (names_kind(name, TYPE_OBJECT) && argument->kind == JSON_OBJECT))
        return members_from_json(arena, argument);
    for (TypeKind kind = TYPE_LIST; kind <= TYPE_MAP; kind++) {
        const Type *element = names_kind(name, kind) ? type_from_json(arena, argument) : NULL;
        if (element)
            return type_collection(arena, kind, element);
    }
    return NULL;
}
