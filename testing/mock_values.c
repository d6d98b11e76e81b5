#include "testing/mock_values.h"

#include "value/convert.h"

enum {
    MADE_UP_LENGTH = 8 /* as in Terraform */
};

const Value *mock_given(Arena *arena, const Value *given, Str name)
{
    if (!given || !value_is_present(given) || !type_is_mapping(given->type))
        return NULL;
    const Value *value = value_get(given, name);
    return value ? value_add_marks(arena, value, value_marks(given)) : NULL;
}

const Value *mock_overlay(Arena *arena, const Value *fallback, const Value *given)
{
    for (size_t i = 0; i < fallback->length; i++) {
        const Value *value = mock_given(arena, given, fallback->keys[i]);
        if (value)
            fallback = value_with(arena, fallback, fallback->keys[i], value);
    }
    return fallback;
}

static const Value *made_up_string(const MockFiller *filler, Str path)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)filler->seed.ptr, (gssize)filler->seed.len);
    g_checksum_update(checksum, (const guchar *)path.ptr, (gssize)path.len);
    guint8 digest[32];
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});

    char *text = arena_alloc(filler->arena, MADE_UP_LENGTH + 1, 1);
    for (size_t i = 0; i < MADE_UP_LENGTH; i++)
        text[i] = alphabet[digest[i] % strlen(alphabet)];
    return value_string(filler->arena, str_of(text));
}

static Str path_to(Arena *arena, Str path, Str name)
{
    return str_printf(arena, "%.*s%s%.*s", STR_ARG(path), path.len ? "." : "", STR_ARG(name));
}

static const Value *made_up(const MockFiller *filler, const Type *type, const Value *given,
                            Str path)
{
    Arena *arena = filler->arena;
    switch (type->kind) {
    case TYPE_STRING:
        return made_up_string(filler, path);
    case TYPE_NUMBER:
        return value_int(arena, 0);
    case TYPE_BOOL:
        return value_bool(false);
    case TYPE_LIST:
        return value_list(arena, type->element, NULL, 0);
    case TYPE_SET:
        return value_set(arena, type->element, NULL, 0);
    case TYPE_MAP:
        return value_map(arena, type->element, NULL, 0);
    case TYPE_DYNAMIC:
    case TYPE_TUPLE:
        return value_null(arena, type);
    case TYPE_OBJECT:
        break;
    }
    const Value **items = ARENA_ARRAY(arena, const Value *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const TypeMember *member = &type->members[i];
        items[i] = mock_make(filler, member->type, mock_given(arena, given, member->name),
                             path_to(arena, path, member->name));
    }
    return value_object_of(arena, type, items);
}

/* An object, also in a collection, may be given in part. */
static const Value *completed(const MockFiller *filler, const Type *type, const Value *given,
                              Str path)
{
    Arena *arena = filler->arena;
    if (!value_has_items(given))
        return given;
    if (type->kind == TYPE_OBJECT && type_is_mapping(given->type))
        return made_up(filler, type, given, path);
    if (!type_is_collection(type) || given->type->kind < TYPE_TUPLE)
        return given;

    const Value **items = ARENA_ARRAY(arena, const Value *, given->length);
    for (size_t i = 0; i < given->length; i++)
        items[i] = completed(filler, type->element, given->items[i],
                             str_printf(arena, "%.*s[%zu]", STR_ARG(path), i));
    return value_like(arena, given, items);
}

const Value *mock_make(const MockFiller *filler, const Type *type, const Value *given, Str path)
{
    if (!given)
        return made_up(filler, type, NULL, path);
    Str why;
    const Value *value =
        value_convert(filler->arena, completed(filler, type, given, path), type, &why);
    if (value)
        return value;
    diag_detail(
        diag_error(filler->diags, filler->span, "Invalid mock value for %.*s", STR_ARG(path)),
        "It does not fit the attribute's type: %.*s.", STR_ARG(why));
    return value_null(filler->arena, type);
}

static const Value *fill_object(const MockFiller *filler, const Schema *schema, const Value *object,
                                const Value *given, Str path);

/* As in Terraform, what is given for nested blocks holds for each of them. */
static const Value *fill_nested(const MockFiller *filler, const Field *field, const Value *value,
                                const Value *given, Str path)
{
    if (!nesting_is_collection(field->nesting) || !value_has_items(value))
        return fill_object(filler, field_objects(field), value, given, path);
    const Value **items = ARENA_ARRAY(filler->arena, const Value *, value->length);
    for (size_t i = 0; i < value->length; i++)
        items[i] = fill_object(filler, field_objects(field), value->items[i], given,
                               str_printf(filler->arena, "%.*s[%zu]", STR_ARG(path), i));
    return value_like(filler->arena, value, items);
}

static const Value *fill_object(const MockFiller *filler, const Schema *schema, const Value *object,
                                const Value *given, Str path)
{
    if (!value_has_items(object))
        return object;
    Arena *arena = filler->arena;
    const Value **items = arena_copy(arena, object->items, object->length * sizeof(Value *));
    for (size_t i = 0; i < object->length; i++) {
        const Field *field = schema_field(schema, object->keys[i]);
        if (!field)
            continue;
        const Value *own = mock_given(arena, given, object->keys[i]);
        Str own_path = path_to(arena, path, object->keys[i]);
        bool is_missing = filler->keeps_nulls ? !value_is_known(items[i]) : value_is_null(items[i]);
        if (is_missing && (field->flags & FIELD_COMPUTED))
            items[i] = mock_make(filler, field_type(arena, field), own, own_path);
        else if (field_objects(field))
            items[i] = fill_nested(filler, field, items[i], own, own_path);
    }
    return value_like(arena, object, items);
}

const Value *mock_fill(const MockFiller *filler, const Schema *schema, const Value *object,
                       const Value *given)
{
    return fill_object(filler, schema, object, given, STR(""));
}
