#include "providers/plugin/encoding.h"

#include "base/unicode.h"
#include "value/convert.h"
#include "value/json.h"
#include "value/limits.h"

static const Value *decode(Arena *arena, const Json *json, const Type *type);

static const Value *decode_items(Arena *arena, const Json *json, const Type *type)
{
    bool has_keys = type_is_mapping(type);
    if (json->kind != (has_keys ? JSON_OBJECT : JSON_ARRAY))
        return NULL;
    Entry *entries = ARENA_ARRAY(arena, Entry, json->count);
    for (size_t i = 0; i < json->count; i++) {
        Str key = has_keys ? unicode_nfc(arena, json->items[i]->key->text) : STR("");
        const Type *item_type = encoding_item_type(type, i, key);
        entries[i] = (Entry){key, item_type ? decode(arena, json->items[i], item_type) : NULL};
        if (!entries[i].value)
            return NULL;
    }
    return encoding_collect(arena, type, entries, json->count);
}

static const Value *decode(Arena *arena, const Json *json, const Type *type)
{
    if (json->kind == JSON_NULL)
        return value_null(arena, type);
    if (type->kind == TYPE_DYNAMIC) {
        const Json *value = json_get(json, "value"), *written = json_get(json, "type");
        const Type *own = value && written ? type_from_json(arena, written) : NULL;
        return own ? decode(arena, value, own) : NULL;
    }
    if (!type_is_primitive(type))
        return decode_items(arena, json, type);
    const Value *value = value_from_json(arena, json);
    return value ? value_convert(arena, value, type, NULL) : NULL;
}

const Value *value_of_json_text(Arena *arena, Str text, const Type *type)
{
    const Json *json = json_parse(arena, text, &(JsonError){0});
    const Value *value = json ? decode(arena, json, type) : NULL;
    return value && !limit_value(value) ? value : NULL;
}

/* `type` may be NULL. */
static void encode(JsonWriter *json, const Value *value, const Type *type)
{
    if (type && type->kind == TYPE_DYNAMIC && value->type->kind != TYPE_DYNAMIC) {
        json_open(json, '{');
        json_key(json, STR("value"));
        encode(json, value, value->type);
        json_key(json, STR("type"));
        type_to_json(json, value->type);
        json_close(json, '}');
        return;
    }
    if (!type || !value_has_items(value)) {
        value_to_json(json, value);
        return;
    }
    bool has_keys = type_is_mapping(value->type);
    json_open(json, has_keys ? '{' : '[');
    for (size_t i = 0; i < value->length; i++) {
        Str key = has_keys ? value->keys[i] : STR("");
        if (has_keys)
            json_key(json, key);
        encode(json, value->items[i], encoding_item_type(type, i, key));
    }
    json_close(json, has_keys ? '}' : ']');
}

Str json_text_of_value(Arena *arena, const Value *value, const Type *type)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    encode(&json, value, type);
    return str_take(arena, json.out);
}

static void copy_within(JsonWriter *out, Str text, const Json *json, const Type *type)
{
    bool has_keys = json->kind == JSON_OBJECT;
    if (!type ||
        !(has_keys ? type_is_mapping(type) : json->kind == JSON_ARRAY && type_is_sequence(type))) {
        json_raw(out, str_slice(text, json->start, json->end));
        return;
    }
    json_open(out, has_keys ? '{' : '[');
    for (size_t i = 0; i < json->count; i++) {
        Str key = has_keys ? json->items[i]->key->text : STR("");
        const Type *item_type = encoding_item_type(type, i, key);
        if (has_keys && !item_type)
            continue;
        if (has_keys)
            json_key(out, key);
        copy_within(out, text, json->items[i], item_type);
    }
    json_close(out, has_keys ? '}' : ']');
}

Str json_text_within(Arena *arena, Str text, const Type *type)
{
    const Json *json = json_parse(arena, text, &(JsonError){0});
    if (!json)
        return text;
    JsonWriter out = {.out = g_string_new(NULL)};
    copy_within(&out, text, json, type);
    return str_take(arena, out.out);
}
