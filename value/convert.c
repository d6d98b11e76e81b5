#include "value/convert.h"

#include "value/limits.h"
#include "value/number.h"
#include "value/print.h"
#include "value/range.h"

#include <stdarg.h>

typedef struct {
    Arena *arena;
    GString *why; /* NULL if nobody asked */
    bool secret;  /* inside a sensitive value, whose keys must not be shown */
} Converter;

static const Value *convert(Converter *converter, const Value *value, const Type *type);

G_GNUC_PRINTF(2, 3) static void *refuse(Converter *converter, const char *format, ...)
{
    if (converter->why) {
        va_list args;
        va_start(args, format);
        g_string_vprintf(converter->why, format, args);
        va_end(args);
    }
    return NULL;
}

static void *refuse_type(Converter *converter, const Type *given, const Type *wanted)
{
    if (!converter->why)
        return NULL;
    return refuse(converter, "%s is required, not %s", type_phrase(converter->arena, wanted),
                  type_phrase(converter->arena, given));
}

/* Puts the path to a failed item before the reason. */
static void *refuse_within(Converter *converter, const char *noun, const Str *key, size_t index)
{
    if (!converter->why)
        return NULL;
    g_autoptr(GString) path = g_string_new(noun);
    if (!key) {
        g_string_append_printf(path, " %zu", index);
    } else if (key->ptr) {
        g_string_append_c(path, ' ');
        print_quoted(path, *key);
    }
    g_string_append(path, ": ");
    g_string_prepend(converter->why, path->str);
    return NULL;
}

const Type *type_plain(Arena *arena, const Type *type)
{
    if (type_is_collection(type)) {
        const Type *element = type_plain(arena, type->element);
        return element == type->element ? type : type_collection(arena, type->kind, element);
    }
    TypeMember *members = NULL;
    for (size_t i = 0; i < type->count; i++) {
        const Type *plain = type_plain(arena, type->members[i].type);
        if (plain == type->members[i].type && !type->members[i].optional)
            continue;
        if (!members)
            members = arena_copy(arena, type->members, type->count * sizeof *members);
        members[i] = (TypeMember){.type = plain};
    }
    return members ? type_like(arena, type, members) : type;
}

/* The plain type `wanted`, with each `any` replaced by what `given` has in that place. */
static const Type *fill_dynamic(Arena *arena, const Type *given, const Type *wanted)
{
    if (!given || given->kind == TYPE_DYNAMIC || !type_has_dynamic(wanted))
        return wanted;
    if (wanted->kind == TYPE_DYNAMIC)
        return given;
    if (type_is_collection(wanted)) {
        const Type *element =
            type_is_collection(given) ? given->element : type_unify_members(arena, given);
        return type_collection(arena, wanted->kind, fill_dynamic(arena, element, wanted->element));
    }
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        const TypeMember *source = given->kind == TYPE_TUPLE && i < given->count
                                       ? &given->members[i]
                                       : type_member(given, wanted->members[i].name);
        members[i].type =
            fill_dynamic(arena, source ? source->type : given->element, wanted->members[i].type);
    }
    return type_like(arena, wanted, members);
}

static const Value *convert_absent(Converter *converter, const Value *value, const Type *type)
{
    Arena *arena = converter->arena;
    if (!type_converts(arena, value->type, type))
        return refuse_type(converter, value->type, type);
    type = fill_dynamic(arena, value->type, type_plain(arena, type));
    return value_is_null(value) ? value_null(arena, type) : value_unknown_from(arena, type, value);
}

static const Value *convert_to_string(Converter *converter, const Value *value)
{
    if (value->type->kind == TYPE_NUMBER)
        return value_string(converter->arena, number_text(converter->arena, value));
    return value_string(converter->arena, value->boolean ? STR("true") : STR("false"));
}

static const Value *convert_from_string(Converter *converter, Str text, TypeKind kind)
{
    if (kind == TYPE_NUMBER) {
        const Value *number = number_parse(converter->arena, text);
        if (number)
            return number;
        return refuse(converter, "%s",
                      number_is_decimal(text) ? limit_number
                                              : "a number is required, and this string is not one");
    }
    if (str_is(text, "true") || str_is(text, "1"))
        return value_bool(true);
    if (str_is(text, "false") || str_is(text, "0"))
        return value_bool(false);
    return refuse(converter,
                  "a bool is required, and only \"true\" and \"false\" convert, in lower case");
}

/* Converts each of `items`, which stand for those of `source`, in place. */
static bool convert_items(Converter *converter, const Value *source, const Value **items,
                          const Type *element)
{
    for (size_t i = 0; i < source->length; i++) {
        items[i] = convert(converter, items[i], element);
        if (!items[i]) {
            const Str *key = !source->keys       ? NULL
                             : converter->secret ? &(Str){0}
                                                 : &source->keys[i];
            return refuse_within(converter, "element", key, i);
        }
    }
    return true;
}

static void *refuse_mixed(Converter *converter, const Type *type)
{
    return refuse(converter, "the elements of a %s must have one type, and these share none",
                  type_kind_name(type->kind));
}

/* An `any` inside the element type lets converted items differ still. */
static bool reconcile_items(Converter *converter, const Value *source, const Value **items,
                            const Type *type)
{
    const Type **types = ARENA_ARRAY(converter->arena, const Type *, source->length);
    for (size_t i = 0; i < source->length; i++)
        types[i] = items[i]->type;
    const Type *element = type_unify(converter->arena, types, source->length);
    return element ? convert_items(converter, source, items, element)
                   : refuse_mixed(converter, type) != NULL;
}

static const Value *convert_empty(Converter *converter, const Value *value, const Type *type)
{
    Arena *arena = converter->arena;
    if (!type_converts(arena, value->type, type))
        return refuse_type(converter, value->type, type);
    const Type *element = type->element->kind == TYPE_DYNAMIC && type_is_collection(value->type)
                              ? value->type->element
                              : type_plain(arena, type->element);
    if (type->kind == TYPE_MAP)
        return value_map(arena, element, NULL, 0);
    return (type->kind == TYPE_LIST ? value_list : value_set)(arena, element, NULL, 0);
}

static const Value *convert_to_collection(Converter *converter, const Value *value,
                                          const Type *type)
{
    Arena *arena = converter->arena;
    if (value->length == 0)
        return convert_empty(converter, value, type);

    const Type *element = type->element;
    if (element->kind == TYPE_DYNAMIC) {
        element = type_is_collection(value->type) ? value->type->element
                                                  : type_unify_members(arena, value->type);
        if (!element)
            return refuse_mixed(converter, type);
    }
    const Value **items = arena_copy(arena, value->items, value->length * sizeof *items);
    if (!convert_items(converter, value, items, element))
        return NULL;
    /* Terraform gives the items of a set no second chance. */
    if (type->kind != TYPE_SET && element->kind != TYPE_DYNAMIC && type_has_dynamic(element) &&
        !reconcile_items(converter, value, items, type))
        return NULL;

    const Value *result = value_collect(arena, type->kind, value->keys, items, value->length);
    if (!result)
        return refuse_mixed(converter, type);
    /* An unknown item may turn out to repeat another, so such a set has no length yet. */
    if (value->type->kind == TYPE_SET && type->kind == TYPE_LIST && value->length > 1 &&
        !value_is_wholly_known(value))
        return value_unknown(arena, result->type);
    return result;
}

static const Value *convert_to_tuple(Converter *converter, const Value *value, const Type *type)
{
    if (value->length != type->count)
        return refuse(converter, "a tuple of length %u is required, and this one has length %u",
                      type->count, value->length);
    const Value **items = ARENA_ARRAY(converter->arena, const Value *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        items[i] = convert(converter, value->items[i], type->members[i].type);
        if (!items[i])
            return refuse_within(converter, "element", NULL, i);
    }
    return value_tuple(converter->arena, items, type->count);
}

/* `given` is NULL for an optional attribute that was left out. */
static const Value *convert_attribute(Converter *converter, const Value *given,
                                      const TypeMember *member)
{
    Arena *arena = converter->arena;
    if (member->fallback && (!given || value_is_null(given)))
        return convert(converter, member->fallback, member->type);
    if (!given)
        return value_null(arena, type_plain(arena, member->type));

    const Value *result = convert(converter, given, member->type);
    if (result && !value_is_known(result) && !value_is_never_null(result) && member->fallback &&
        value_is_present(member->fallback))
        return value_add_marks(arena, value_unknown_not_null(arena, result->type),
                               value_marks(result));
    return result;
}

static const Value *convert_to_object(Converter *converter, const Value *value, const Type *type)
{
    const Value **items = ARENA_ARRAY(converter->arena, const Value *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const TypeMember *member = &type->members[i];
        const Value *given = value_get(value, member->name);
        if (!given && !member->optional)
            return refuse(converter, "attribute \"%.*s\" is required", STR_ARG(member->name));
        items[i] = convert_attribute(converter, given, member);
        if (!items[i])
            return refuse_within(converter, "attribute", &member->name, i);
    }
    return value_object_of(converter->arena, type, items);
}

static const Value *convert_present(Converter *converter, const Value *value, const Type *type)
{
    const Type *given = value->type;
    if (type->kind == TYPE_STRING && type_is_primitive(given))
        return convert_to_string(converter, value);
    if (type_is_primitive(type) && given->kind == TYPE_STRING)
        return convert_from_string(converter, value_text(value), type->kind);
    if (type->kind == TYPE_TUPLE && given->kind == TYPE_TUPLE)
        return convert_to_tuple(converter, value, type);
    if (type->kind == TYPE_OBJECT && type_is_mapping(given))
        return convert_to_object(converter, value, type);
    if (type_is_collection(type) &&
        (type->kind == TYPE_MAP ? type_is_mapping(given) : type_is_sequence(given)))
        return convert_to_collection(converter, value, type);
    return refuse_type(converter, given, type);
}

static bool needs_no_change(const Value *value, const Type *type)
{
    if (type_is_collection(type) && type->element->kind == TYPE_DYNAMIC)
        return value->type->kind == type->kind;
    return type->kind == TYPE_DYNAMIC || type_equal(value->type, type);
}

static const Value *convert(Converter *converter, const Value *value, const Type *type)
{
    if (needs_no_change(value, type))
        return value;
    bool was_secret = converter->secret;
    converter->secret |= value_is_sensitive(value);
    const Value *result = value_is_present(value) ? convert_present(converter, value, type)
                                                  : convert_absent(converter, value, type);
    converter->secret = was_secret;
    return result ? value_add_marks(converter->arena, result, value_marks(value)) : NULL;
}

const Value *value_convert(Arena *arena, const Value *value, const Type *type, Str *why)
{
    if (value_is_error(value))
        return value;
    Converter converter = {arena};
    const Value *result = convert(&converter, value, type);
    if (!result && why) {
        /* Going through it again leaves success with nothing to pay for the explanation. */
        converter.why = g_string_new(NULL);
        convert(&converter, value, type);
        *why = str_take(arena, converter.why);
    }
    return result;
}
