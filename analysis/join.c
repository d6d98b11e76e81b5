/* One type for values that may have any of several. */
#include "analysis/inference.h"

#include <stdlib.h>

/* Types that share parts double with each local. These keep every walk of one short, and are far
 * above what people declare. */
enum {
    MAX_INFERRED_PARTS = 10000,
    MAX_INFERRED_DEPTH = 64,
    MAX_JOINED_ATTRIBUTES = 256,
};

const Type type_nothing = {TYPE_DYNAMIC};

const Module *type_module(const Inference *inference, const Type *type)
{
    return type->kind == TYPE_OBJECT ? g_hash_table_lookup(inference->analysis->instances, type)
                                     : NULL;
}

bool type_is_data(const Inference *inference, const Type *type)
{
    return g_hash_table_contains(inference->analysis->data, type);
}

const Type *type_forget(Inference *inference, const Type *type)
{
    TypeObserver *observer = inference->observer;
    if (!observer || !observer->escape)
        return &type_dynamic;
    const Module *module = type_module(inference, type);
    if (module)
        observer->escape(observer, inference->expr->span, module);
    if (type_is_collection(type))
        type_forget(inference, type->element);
    for (size_t i = 0; i < type->count; i++)
        type_forget(inference, type->members[i].type);
    return &type_dynamic;
}

const Type *type_limited(Inference *inference, const Type *type)
{
    bool fits = type->parts <= MAX_INFERRED_PARTS && type->depth <= MAX_INFERRED_DEPTH;
    return fits ? type : type_forget(inference, type);
}

static int by_name(const void *left, const void *right)
{
    return str_compare(((const TypeMember *)left)->name, ((const TypeMember *)right)->name);
}

const Type *type_of_members(Inference *inference, TypeMember *members, size_t count, bool is_data)
{
    if (count > 1)
        qsort(members, count, sizeof *members, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        TypeMember *last = kept ? &members[kept - 1] : NULL;
        if (last && str_equal(last->name, members[i].name))
            last->type = type_join(inference, last->type, members[i].type);
        else
            members[kept++] = members[i];
    }
    const Type *type = type_object(inference->arena, members, kept);
    if (is_data && inference->is_recording)
        g_hash_table_add(inference->analysis->data, (Type *)type);
    return type;
}

const Type *type_elements(Inference *inference, const Type *type)
{
    if (type_is_collection(type))
        return type->element;
    if (type == &type_nothing)
        return type;
    if (type->kind < TYPE_TUPLE || type_module(inference, type))
        return type_forget(inference, type);
    const Type *joined = &type_nothing;
    for (size_t i = 0; i < type->count; i++)
        joined = type_join(inference, joined, type->members[i].type);
    return joined;
}

static const Type *forget_both(Inference *inference, const Type *a, const Type *b)
{
    type_forget(inference, a);
    return type_forget(inference, b);
}

/* It has the attributes of both, so one that it lacks is in neither. */
static const Type *join_objects(Inference *inference, const Type *a, const Type *b)
{
    if (a->count == 0 || b->count == 0)
        return a->count ? a : b;
    const Module *first = type_module(inference, a), *second = type_module(inference, b);
    if (first && second && str_equal(first->path, second->path))
        return a;
    if (first || second)
        return forget_both(inference, a, b);

    size_t count = (size_t)a->count + b->count;
    TypeMember *members = ARENA_ARRAY(inference->arena, TypeMember, count);
    memcpy(members, a->members, a->count * sizeof *members);
    memcpy(members + a->count, b->members, b->count * sizeof *members);
    const Type *joined = type_of_members(inference, members, count,
                                         type_is_data(inference, a) || type_is_data(inference, b));
    return joined->count <= MAX_JOINED_ATTRIBUTES ? joined : type_forget(inference, joined);
}

static bool is_set_or_empty(const Type *type)
{
    return type->kind == TYPE_SET || (type->kind == TYPE_TUPLE && type->count == 0);
}

const Type *type_join(Inference *inference, const Type *a, const Type *b)
{
    if (a == b || b == &type_nothing)
        return a;
    if (a == &type_nothing)
        return b;
    if (type_is_primitive(a) && type_is_primitive(b))
        return a->kind == b->kind ? a : &type_string;
    if (a->kind == TYPE_OBJECT && b->kind == TYPE_OBJECT)
        return join_objects(inference, a, b);

    TypeKind kind;
    if (type_is_mapping(a) && type_is_mapping(b))
        kind = TYPE_MAP;
    else if (!type_is_sequence(a) || !type_is_sequence(b))
        return forget_both(inference, a, b);
    else if (a->kind != TYPE_SET && b->kind != TYPE_SET)
        kind = TYPE_LIST;
    else
        kind = is_set_or_empty(a) && is_set_or_empty(b) ? TYPE_SET : TYPE_LIST;
    const Type *first = type_elements(inference, a);
    return type_collection(inference->arena, kind,
                           type_join(inference, first, type_elements(inference, b)));
}
