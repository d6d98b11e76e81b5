#include "value/type.h"

#include "value/limits.h"

#include <stdlib.h>

const Type type_dynamic = {TYPE_DYNAMIC};
const Type type_bool = {TYPE_BOOL};
const Type type_number = {TYPE_NUMBER};
const Type type_string = {TYPE_STRING};

// clang-format off
#define COLLECTION(kind, of) {(kind), .element = &(of), .parts = 1, .depth = 1}
// clang-format on
const Type type_string_list = COLLECTION(TYPE_LIST, type_string);
const Type type_string_set = COLLECTION(TYPE_SET, type_string);
const Type type_string_map = COLLECTION(TYPE_MAP, type_string);
const Type type_number_list = COLLECTION(TYPE_LIST, type_number);
const Type type_dynamic_list = COLLECTION(TYPE_LIST, type_dynamic);
const Type type_dynamic_set = COLLECTION(TYPE_SET, type_dynamic);
const Type type_dynamic_map = COLLECTION(TYPE_MAP, type_dynamic);

static void measure(Type *outer, const Type *inner)
{
    outer->parts = limit_add(outer->parts, (uint64_t)inner->parts + 1);
    outer->depth = MAX(outer->depth, inner->depth + 1);
}

const Type *type_collection(Arena *arena, TypeKind kind, const Type *element)
{
    static const Type *const common[] = {
        &type_string_list,  &type_string_set,  &type_string_map,  &type_number_list,
        &type_dynamic_list, &type_dynamic_set, &type_dynamic_map,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++) {
        if (common[i]->kind == kind && common[i]->element == element)
            return common[i];
    }
    Type *type = ARENA_NEW(arena, Type);
    *type = (Type){kind, .element = element};
    measure(type, element);
    return type;
}

static Type *with_members(Arena *arena, TypeKind kind, const TypeMember *members, size_t count)
{
    Type *type = ARENA_NEW(arena, Type);
    *type = (Type){kind, (uint32_t)count, .members = members};
    for (size_t i = 0; i < count; i++)
        measure(type, members[i].type);
    return type;
}

static const Str *member_names(Arena *arena, const Type *type)
{
    Str *names = ARENA_ARRAY(arena, Str, type->count);
    for (size_t i = 0; i < type->count; i++)
        names[i] = type->members[i].name;
    return names;
}

static int compare_members(const void *a, const void *b)
{
    return str_compare(((const TypeMember *)a)->name, ((const TypeMember *)b)->name);
}

const Type *type_tuple(Arena *arena, TypeMember *members, size_t count)
{
    return with_members(arena, TYPE_TUPLE, members, count);
}

const Type *type_object(Arena *arena, TypeMember *members, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (compare_members(&members[i - 1], &members[i]) > 0) {
            qsort(members, count, sizeof *members, compare_members);
            break;
        }
    }
    Type *type = with_members(arena, TYPE_OBJECT, members, count);
    type->keys = member_names(arena, type);
    return type;
}

const Type *type_like(Arena *arena, const Type *model, TypeMember *members)
{
    for (size_t i = 0; i < model->count; i++)
        members[i].name = model->members[i].name;
    Type *type = with_members(arena, model->kind, members, model->count);
    if (type->kind == TYPE_OBJECT)
        type->keys = model->keys ? model->keys : member_names(arena, type);
    return type;
}

const TypeMember *type_member(const Type *type, Str name)
{
    if (type->kind != TYPE_OBJECT || type->count == 0)
        return NULL;
    TypeMember wanted = {name};
    return bsearch(&wanted, type->members, type->count, sizeof wanted, compare_members);
}

bool type_same_members(const Type *a, const Type *b)
{
    if (a->kind != b->kind || a->count != b->count)
        return false;
    if (a->kind != TYPE_OBJECT)
        return a->kind == TYPE_TUPLE;
    if (a->keys && a->keys == b->keys)
        return true;
    for (size_t i = 0; i < a->count; i++) {
        if (!str_equal(a->members[i].name, b->members[i].name))
            return false;
    }
    return true;
}

bool type_equal_apart(const Type *a, const Type *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind < TYPE_LIST)
        return true;
    if (type_is_collection(a))
        return type_equal(a->element, b->element);
    if (!type_same_members(a, b))
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (a->members[i].optional != b->members[i].optional ||
            !type_equal(a->members[i].type, b->members[i].type))
            return false;
    }
    return true;
}

bool type_has_dynamic(const Type *type)
{
    if (type_is_collection(type))
        return type_has_dynamic(type->element);
    for (size_t i = 0; i < type->count; i++) {
        if (type_has_dynamic(type->members[i].type))
            return true;
    }
    return type->kind == TYPE_DYNAMIC;
}

const char *type_kind_name(TypeKind kind)
{
    static const char *const names[] = {
        [TYPE_DYNAMIC] = "dynamic", [TYPE_BOOL] = "bool",   [TYPE_NUMBER] = "number",
        [TYPE_STRING] = "string",   [TYPE_LIST] = "list",   [TYPE_SET] = "set",
        [TYPE_MAP] = "map",         [TYPE_TUPLE] = "tuple", [TYPE_OBJECT] = "object",
    };
    return names[kind];
}

Str type_name(Arena *arena, const Type *type)
{
    if (!type_is_collection(type))
        return str_of(type_kind_name(type->kind));
    GString *out = g_string_new(NULL);
    for (; type_is_collection(type); type = type->element)
        g_string_append_printf(out, "%s of ", type_kind_name(type->kind));
    g_string_append(out, type_kind_name(type->kind));
    return str_take(arena, out);
}

const char *type_phrase(Arena *arena, const Type *type)
{
    if (type->kind == TYPE_DYNAMIC)
        return "a value";
    Str name = type_name(arena, type);
    if (str_ends_with(name, STR(" of dynamic")))
        name.len -= strlen(" of dynamic");
    return str_printf(arena, "%s %.*s", type->kind == TYPE_OBJECT ? "an" : "a", STR_ARG(name)).ptr;
}

static void append_syntax(GString *out, const Type *type);

static void append_member_syntax(GString *out, const Type *type, const TypeMember *member)
{
    if (type->kind == TYPE_OBJECT)
        g_string_append_printf(out, "%.*s = ", STR_ARG(member->name));
    g_string_append(out, member->optional ? "optional(" : "");
    append_syntax(out, member->type);
    g_string_append(out, member->optional ? ")" : "");
}

static void append_syntax(GString *out, const Type *type)
{
    g_string_append(out, type->kind == TYPE_DYNAMIC ? "any" : type_kind_name(type->kind));
    if (type->kind < TYPE_LIST)
        return;
    g_string_append_c(out, '(');
    if (type_is_collection(type)) {
        append_syntax(out, type->element);
    } else {
        bool tuple = type->kind == TYPE_TUPLE;
        g_string_append(out, tuple ? "[" : type->count ? "{ " : "{");
        for (size_t i = 0; i < type->count; i++) {
            g_string_append(out, i ? ", " : "");
            append_member_syntax(out, type, &type->members[i]);
        }
        g_string_append(out, tuple ? "]" : type->count ? " }" : "}");
    }
    g_string_append_c(out, ')');
}

Str type_syntax(Arena *arena, const Type *type)
{
    GString *out = g_string_new(NULL);
    append_syntax(out, type);
    return str_take(arena, out);
}
