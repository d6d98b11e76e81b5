#include "providers/plugin/encoding.h"

#include "base/unicode.h"
#include "value/json.h"
#include "value/limits.h"
#include "value/number.h"

#include <inttypes.h>
#include <msgpack.h>

/* Any extension is an unknown. This one holds a map of what is known of it, where key 1 says
 * whether it is null. hclrun passes on only that. */
enum {
    REFINED_UNKNOWN = 12
};
static const uint8_t not_null[] = {0x81, 0x01, 0xc2}; /* {1: false} */

static int append_bytes(void *out, const char *bytes, size_t size)
{
    str_append(out, (Str){bytes, size});
    return 0;
}

static void pack_text(msgpack_packer *packer, Str text)
{
    msgpack_pack_str(packer, text.len);
    msgpack_pack_str_body(packer, text.ptr, text.len);
}

/* A float only where that loses nothing, and otherwise decimal text. */
static void pack_number(msgpack_packer *packer, Arena *arena, const Value *number)
{
    int64_t integer;
    if (number_to_int(number, &integer)) {
        msgpack_pack_int64(packer, integer);
        return;
    }
    double real = number_to_double(number);
    if (number_is_infinite(number) ||
        (!number_is_whole(number) && number_compare(number_from_double(arena, real), number) == 0))
        msgpack_pack_double(packer, real);
    else
        pack_text(packer, number_text(arena, number));
}

static void pack_own_type(msgpack_packer *packer, const Type *type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    type_to_json(&(JsonWriter){.out = text}, type);
    msgpack_pack_array(packer, 2);
    msgpack_pack_bin(packer, text->len);
    msgpack_pack_bin_body(packer, text->str, text->len);
}

static void pack(msgpack_packer *packer, Arena *arena, const Value *value, const Type *type);

static void pack_items(msgpack_packer *packer, Arena *arena, const Value *value, const Type *type)
{
    bool has_keys = type_is_mapping(value->type);
    (has_keys ? msgpack_pack_map : msgpack_pack_array)(packer, value->length);
    for (size_t i = 0; i < value->length; i++) {
        Str key = has_keys ? value->keys[i] : STR("");
        const Type *item = encoding_item_type(type, i, key);
        if (has_keys)
            pack_text(packer, key);
        pack(packer, arena, value->items[i], item ? item : value->items[i]->type);
    }
}

static void pack(msgpack_packer *packer, Arena *arena, const Value *value, const Type *type)
{
    if (type->kind == TYPE_DYNAMIC && value->type->kind != TYPE_DYNAMIC)
        pack_own_type(packer, type = value->type);

    if (!value_is_known(value) && value_is_never_null(value) && value->type->kind != TYPE_DYNAMIC) {
        msgpack_pack_ext(packer, sizeof not_null, REFINED_UNKNOWN);
        msgpack_pack_ext_body(packer, not_null, sizeof not_null);
    } else if (!value_is_known(value)) {
        msgpack_pack_ext(packer, 1, 0);
        msgpack_pack_ext_body(packer, "", 1);
    } else if (value_is_null(value)) {
        msgpack_pack_nil(packer);
    } else if (value->type->kind == TYPE_BOOL) {
        (value->boolean ? msgpack_pack_true : msgpack_pack_false)(packer);
    } else if (value->type->kind == TYPE_NUMBER) {
        pack_number(packer, arena, value);
    } else if (value->type->kind == TYPE_STRING) {
        pack_text(packer, value_text(value));
    } else {
        pack_items(packer, arena, value, type);
    }
}

Str msgpack_of_value(Arena *arena, const Value *value, const Type *type)
{
    GString *out = g_string_sized_new(1024);
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, append_bytes);
    if (value)
        pack(&packer, arena, value, type);
    else
        msgpack_pack_nil(&packer);
    return str_take(arena, out);
}

static bool text_of(const msgpack_object *object, Str *text)
{
    if (object->type == MSGPACK_OBJECT_STR)
        *text = (Str){object->via.str.ptr, object->via.str.size};
    else if (object->type == MSGPACK_OBJECT_BIN)
        *text = (Str){object->via.bin.ptr, object->via.bin.size};
    else
        return false;
    return true;
}

static const Value *unpack_number(Arena *arena, const msgpack_object *object)
{
    Str text;
    if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return number_parse(arena, str_printf(arena, "%" PRIu64, object->via.u64));
    if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        return number_parse(arena, str_printf(arena, "%" PRId64, object->via.i64));
    if (object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64)
        return number_from_double(arena, object->via.f64);
    return text_of(object, &text) ? number_parse(arena, text) : NULL;
}

/* The library reads only what has no items: it would refuse to nest past 32 levels, which real
 * schemas do, and would allocate for whatever count a header claims. */
typedef struct {
    Arena *arena;
    Str bytes;
    size_t used;
    msgpack_zone zone;
    int depth;
} Unpacker;

typedef struct {
    msgpack_object object; /* of an array or a map, only `type` is set */
    size_t count;
} Item;

enum {
    FIXMAP = 0x80,
    FIXARRAY = 0x90,
    ARRAY16 = 0xdc,
    ARRAY32 = 0xdd,
    MAP16 = 0xde,
    MAP32 = 0xdf,
};

static bool read_item(Unpacker *from, Item *item)
{
    const uint8_t *bytes = (const uint8_t *)from->bytes.ptr;
    if (from->used == from->bytes.len)
        return false;
    uint8_t tag = bytes[from->used];
    bool is_short = (tag & 0xf0) == FIXMAP || (tag & 0xf0) == FIXARRAY;
    if (!is_short && (tag < ARRAY16 || tag > MAP32))
        return msgpack_unpack(from->bytes.ptr, from->bytes.len, &from->used, &from->zone,
                              &item->object) > MSGPACK_UNPACK_CONTINUE;

    size_t width = is_short ? 0 : tag == ARRAY32 || tag == MAP32 ? 4 : 2;
    if (from->bytes.len - ++from->used < width)
        return false;
    for (item->count = is_short ? tag & 0x0f : 0; width; width--)
        item->count = item->count << 8 | bytes[from->used++];
    item->object.type = tag < FIXARRAY || tag >= MAP16 ? MSGPACK_OBJECT_MAP : MSGPACK_OBJECT_ARRAY;
    return item->count <= from->bytes.len - from->used;
}

static bool read_text(Unpacker *from, Str *text)
{
    Item item;
    return read_item(from, &item) && text_of(&item.object, text);
}

static const Value *unpack(Unpacker *from, const Type *type);

static const Value *unpack_dynamic(Unpacker *from, const Item *pair)
{
    Str text;
    if (pair->object.type != MSGPACK_OBJECT_ARRAY || pair->count != 2 || !read_text(from, &text))
        return NULL;
    const Type *type = type_of_json_text(from->arena, text);
    return type ? unpack(from, type) : NULL;
}

static const Value *unpack_items(Unpacker *from, const Item *header, const Type *type)
{
    Arena *arena = from->arena;
    bool has_keys = type_is_mapping(type);
    if (header->object.type != (has_keys ? MSGPACK_OBJECT_MAP : MSGPACK_OBJECT_ARRAY) ||
        limit_parts(header->count))
        return NULL;
    Entry *entries = NULL;
    for (size_t count = 0; count < header->count;) {
        Str key = STR("");
        if (has_keys && !read_text(from, &key))
            return NULL;
        key = unicode_nfc(arena, unicode_repair(arena, key));
        const Type *item_type = encoding_item_type(type, count, key);
        Entry entry = {key, item_type ? unpack(from, item_type) : NULL};
        if (!entry.value)
            return NULL;
        ARENA_APPEND(arena, entries, count, entry);
    }
    return encoding_collect(arena, type, entries, header->count);
}

static const Value *unpack_present(Unpacker *from, const Item *item, const Type *type)
{
    const msgpack_object *object = &item->object;
    Arena *arena = from->arena;
    Str text;
    switch (type->kind) {
    case TYPE_DYNAMIC:
        return unpack_dynamic(from, item);
    case TYPE_BOOL:
        return object->type == MSGPACK_OBJECT_BOOLEAN ? value_bool(object->via.boolean) : NULL;
    case TYPE_NUMBER:
        return unpack_number(arena, object);
    case TYPE_STRING:
        return text_of(object, &text) ? value_string(arena, unicode_repair(arena, text)) : NULL;
    case TYPE_LIST:
    case TYPE_SET:
    case TYPE_MAP:
    case TYPE_TUPLE:
    case TYPE_OBJECT:
        break;
    }
    return unpack_items(from, item, type);
}

/* Missing a refinement is safe, so it is looked for only where cty puts it: first in a short map.
 */
static bool is_not_null(const msgpack_object_ext *unknown)
{
    return unknown->type == REFINED_UNKNOWN && unknown->size >= sizeof not_null &&
           ((uint8_t)unknown->ptr[0] & 0xf0) == 0x80 &&
           memcmp(unknown->ptr + 1, not_null + 1, sizeof not_null - 1) == 0;
}

static const Value *unpack(Unpacker *from, const Type *type)
{
    Item item = {0};
    if (from->depth == MAX_VALUE_DEPTH || !read_item(from, &item))
        return NULL;
    if (item.object.type == MSGPACK_OBJECT_EXT)
        return is_not_null(&item.object.via.ext) ? value_unknown_not_null(from->arena, type)
                                                 : value_unknown(from->arena, type);
    if (item.object.type == MSGPACK_OBJECT_NIL)
        return value_null(from->arena, type);
    from->depth++;
    const Value *value = unpack_present(from, &item, type);
    from->depth--;
    return value;
}

const Value *value_of_msgpack(Arena *arena, Str bytes, const Type *type)
{
    Unpacker from = {.arena = arena, .bytes = bytes};
    if (!msgpack_zone_init(&from.zone, sizeof(void *)))
        return NULL;
    const Value *value = unpack(&from, type);
    msgpack_zone_destroy(&from.zone);
    return value && from.used == bytes.len && !limit_value(value) ? value : NULL;
}
