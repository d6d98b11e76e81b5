#include "state/codec.h"

#include "value/limits.h"
#include "value/number.h"

/* A sensitive map takes three levels, and a record adds a few around its value. */
G_STATIC_ASSERT(3 * MAX_VALUE_DEPTH + 16 < MAX_JSON_DEPTH);

static void open_tagged(JsonWriter *json, const char *tag)
{
    json_open(json, '[');
    json_string(json, str_of(tag));
}

static void encode_type_only(JsonWriter *json, const char *tag, const Type *type)
{
    open_tagged(json, tag);
    type_to_json(json, type);
    json_close(json, ']');
}

static void encode_number(JsonWriter *json, const Value *number)
{
    if (!(number->flags & VALUE_BIG)) {
        json_int(json, number->integer);
        return;
    }
    g_autoptr(GString) digits = g_string_new(NULL);
    number_append(digits, number);
    if (number->precision == NUMBER_PRECISION && !number_is_infinite(number)) {
        json_raw(json, str_of(digits->str));
        return;
    }
    open_tagged(json, "number");
    json_string(json, str_of(digits->str));
    json_int(json, number->precision);
    json_close(json, ']');
}

static void encode_members(JsonWriter *json, const Value *mapping)
{
    json_open(json, '{');
    for (size_t i = 0; i < mapping->length; i++) {
        json_key(json, mapping->keys[i]);
        value_encode(json, mapping->items[i]);
    }
    json_close(json, '}');
}

static void encode_items(JsonWriter *json, const char *tag, const Value *value)
{
    open_tagged(json, tag);
    if (value->type->kind == TYPE_MAP) {
        encode_members(json, value);
    } else {
        for (size_t i = 0; i < value->length; i++)
            value_encode(json, value->items[i]);
    }
    json_close(json, ']');
}

static void encode_present(JsonWriter *json, const Value *value)
{
    switch (value->type->kind) {
    case TYPE_DYNAMIC: /* never present */
    case TYPE_BOOL:
        json_bool(json, value->boolean);
        break;
    case TYPE_NUMBER:
        encode_number(json, value);
        break;
    case TYPE_STRING:
        json_string(json, value_text(value));
        break;
    case TYPE_LIST:
        encode_items(json, "list", value);
        break;
    case TYPE_SET:
        encode_items(json, "set", value);
        break;
    case TYPE_MAP:
        encode_items(json, "map", value);
        break;
    case TYPE_TUPLE:
        encode_items(json, "tuple", value);
        break;
    case TYPE_OBJECT:
        encode_members(json, value);
        break;
    }
}

void value_encode(JsonWriter *json, const Value *value)
{
    if (value_is_sensitive(value))
        open_tagged(json, "sensitive");

    /* An ephemeral value is never written, whatever else has let it pass. */
    bool is_ephemeral = value_marks(value) & VALUE_EPHEMERAL;
    if (!value_is_known(value))
        encode_type_only(json, "unknown", value->type);
    else if (!is_ephemeral && value_is_null(value) && value->type->kind == TYPE_DYNAMIC)
        json_null(json);
    else if (is_ephemeral || value_is_null(value))
        encode_type_only(json, "null", value->type);
    else if (type_is_collection(value->type) && value->length == 0)
        encode_type_only(json, "empty", value->type);
    else
        encode_present(json, value);

    if (value_is_sensitive(value))
        json_close(json, ']');
}

void value_encode_field(JsonWriter *json, const char *name, const Value *value)
{
    if (value) {
        json_key(json, str_of(name));
        value_encode(json, value);
    }
}

/* A list, set or map has the type of its items, which must agree. */
static const Type *common_type(const Type *so_far, const Value *item)
{
    return !so_far || type_equal(so_far, item->type) ? item->type : NULL;
}

static const Value *decode_members(Arena *arena, const Json *json, TypeKind kind)
{
    Entry *entries = ARENA_ARRAY(arena, Entry, json->count);
    const Type *element = NULL;
    for (size_t i = 0; i < json->count; i++) {
        entries[i] = (Entry){json->items[i]->key->text, value_decode(arena, json->items[i])};
        if (!entries[i].value)
            return NULL;
        if (kind == TYPE_MAP && !(element = common_type(element, entries[i].value)))
            return NULL;
    }
    if (kind == TYPE_OBJECT)
        return value_object(arena, entries, json->count);
    return element ? value_map(arena, element, entries, json->count) : NULL;
}

static const Value *decode_items(Arena *arena, const Json *tagged, TypeKind kind)
{
    size_t count = tagged->count - 1;
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    const Type *element = NULL;
    for (size_t i = 0; i < count; i++) {
        items[i] = value_decode(arena, tagged->items[i + 1]);
        if (!items[i])
            return NULL;
        if (kind != TYPE_TUPLE && !(element = common_type(element, items[i])))
            return NULL;
    }
    if (kind == TYPE_TUPLE)
        return value_tuple(arena, items, count);
    return (kind == TYPE_SET ? value_set : value_list)(arena, element, items, count);
}

static const Value *decode_real(Arena *arena, const Json *digits, const Json *bits)
{
    int64_t precision;
    Real storage;
    if (!json_to_int(bits, &precision) || precision < 1 || precision > NUMBER_PRECISION)
        return NULL;
    mpfr_ptr real = real_new(&storage, precision);
    return mpfr_set_str(real, digits->text.ptr, 10, MPFR_RNDN) == 0 ? number_from_real(arena, real)
                                                                    : NULL;
}

static const Value *decode_type_only(Arena *arena, Str tag, const Type *type)
{
    if (!type)
        return NULL;
    if (str_is(tag, "null"))
        return value_null(arena, type);
    if (str_is(tag, "unknown"))
        return value_unknown(arena, type);
    if (!str_is(tag, "empty") || !type_is_collection(type))
        return NULL;
    if (type->kind == TYPE_MAP)
        return value_map(arena, type->element, NULL, 0);
    return (type->kind == TYPE_SET ? value_set : value_list)(arena, type->element, NULL, 0);
}

static const Value *decode_tagged(Arena *arena, const Json *json)
{
    Str tag = json->count ? json->items[0]->text : STR("");
    if (str_is(tag, "tuple"))
        return decode_items(arena, json, TYPE_TUPLE);
    if (json->count < 2)
        return NULL;

    const Json *content = json->items[1];
    if (str_is(tag, "list") || str_is(tag, "set"))
        return decode_items(arena, json, str_is(tag, "set") ? TYPE_SET : TYPE_LIST);
    if (str_is(tag, "map"))
        return content->kind == JSON_OBJECT ? decode_members(arena, content, TYPE_MAP) : NULL;
    if (str_is(tag, "number"))
        return decode_real(arena, content, json->items[json->count - 1]);
    if (str_is(tag, "sensitive")) {
        const Value *value = value_decode(arena, content);
        return value ? value_mark(arena, value) : NULL;
    }
    return decode_type_only(arena, tag, type_from_json(arena, content));
}

const Value *value_decode(Arena *arena, const Json *json)
{
    if (!json)
        return NULL;
    switch (json->kind) {
    case JSON_NULL:
        return value_null(arena, &type_dynamic);
    case JSON_FALSE:
    case JSON_TRUE:
        return value_bool(json->kind == JSON_TRUE);
    case JSON_NUMBER:
        return number_parse(arena, json->text);
    case JSON_STRING:
        return value_string(arena, json->text);
    case JSON_ARRAY:
        return decode_tagged(arena, json);
    case JSON_OBJECT:
        return decode_members(arena, json, TYPE_OBJECT);
    }
    return NULL;
}

void bytes_encode_field(JsonWriter *json, const char *name, Str bytes)
{
    if (!bytes.len)
        return;
    g_autofree char *text = g_base64_encode((const guchar *)bytes.ptr, bytes.len);
    json_field(json, name, str_of(text));
}

Str bytes_decode_field(Arena *arena, const Json *object, const char *name)
{
    Str text = json_get_text(object, name);
    if (!text.len)
        return STR("");
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(text.ptr, &size);
    return str_copy(arena, (Str){(const char *)bytes, size});
}

bool strings_decode(Arena *arena, const Json *array, const Str **strings, size_t *count)
{
    *strings = NULL;
    *count = 0;
    if (!array || array->kind == JSON_NULL)
        return true;
    if (array->kind != JSON_ARRAY)
        return false;

    Str *copies = ARENA_ARRAY(arena, Str, array->count);
    for (size_t i = 0; i < array->count; i++) {
        if (array->items[i]->kind != JSON_STRING)
            return false;
        copies[i] = str_copy(arena, array->items[i]->text);
    }
    *strings = copies;
    *count = array->count;
    return true;
}

int name_decode(const char *const *names, size_t count, Str name)
{
    for (size_t i = 0; i < count; i++) {
        if (str_is(name, names[i]))
            return (int)i;
    }
    return -1;
}
