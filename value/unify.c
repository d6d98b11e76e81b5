/* Which types convert to which, and the one type that several can share. */
#include "value/convert.h"

static const Type **member_types(Arena *arena, const Type *const *types, size_t count,
                                 size_t *total)
{
    *total = 0;
    for (size_t i = 0; i < count; i++)
        *total += types[i]->count;
    const Type **all = ARENA_ARRAY(arena, const Type *, *total);
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < types[i]->count; j++)
            all[filled++] = types[i]->members[j].type;
    }
    return all;
}

const Type *type_unify_members(Arena *arena, const Type *type)
{
    size_t count;
    const Type **types = member_types(arena, &type, 1, &count);
    const Type *unified = type_unify(arena, types, count);
    if (!unified || unified->kind != TYPE_DYNAMIC || type->kind == TYPE_OBJECT)
        return unified;
    /* `any` is what is left when nothing fits. It does not make a list of a mixed tuple. */
    for (size_t i = 0; i < count; i++) {
        if (types[i]->kind != TYPE_DYNAMIC)
            return NULL;
    }
    return unified;
}

static bool members_convert_to(Arena *arena, const Type *from, const Type *element)
{
    if (element->kind == TYPE_DYNAMIC && from->count > 0)
        return type_unify_members(arena, from) != NULL;
    for (size_t i = 0; i < from->count; i++) {
        if (!type_converts(arena, from->members[i].type, element))
            return false;
    }
    return true;
}

static bool converts_to_object(Arena *arena, const Type *from, const Type *to)
{
    for (size_t i = 0; i < to->count; i++) {
        const TypeMember *wanted = &to->members[i];
        const TypeMember *given = type_member(from, wanted->name);
        bool fine = given ? type_converts(arena, given->type, wanted->type)
                          : wanted->optional || (from->kind == TYPE_MAP &&
                                                 type_converts(arena, from->element, wanted->type));
        if (!fine)
            return false;
    }
    return true;
}

static bool converts_to_tuple(Arena *arena, const Type *from, const Type *to)
{
    if (!type_same_members(from, to))
        return false;
    for (size_t i = 0; i < to->count; i++) {
        if (!type_converts(arena, from->members[i].type, to->members[i].type))
            return false;
    }
    return true;
}

static bool converts_to_collection(Arena *arena, const Type *from, const Type *to)
{
    if (type_is_collection(from))
        return type_converts(arena, from->element, to->element);
    return members_convert_to(arena, from, to->element);
}

bool type_converts(Arena *arena, const Type *from, const Type *to)
{
    if (from == to || from->kind == TYPE_DYNAMIC)
        return true;
    switch (to->kind) {
    case TYPE_DYNAMIC:
        return true;
    case TYPE_STRING:
        return type_is_primitive(from);
    case TYPE_BOOL:
    case TYPE_NUMBER:
        return from->kind == to->kind || from->kind == TYPE_STRING;
    case TYPE_LIST:
    case TYPE_SET:
        return type_is_sequence(from) && converts_to_collection(arena, from, to);
    case TYPE_MAP:
        return type_is_mapping(from) && converts_to_collection(arena, from, to);
    case TYPE_TUPLE:
        return converts_to_tuple(arena, from, to);
    case TYPE_OBJECT:
        return type_is_mapping(from) && converts_to_object(arena, from, to);
    }
    return false;
}

/* `candidate`, if it is not NULL and all of `types` convert to it. */
static const Type *if_all_convert(Arena *arena, const Type *const *types, size_t count,
                                  const Type *candidate)
{
    for (size_t i = 0; candidate && i < count; i++) {
        if (!type_converts(arena, types[i], candidate))
            return NULL;
    }
    return candidate;
}

static const Type *collection_of(Arena *arena, TypeKind kind, const Type *element)
{
    return element ? type_collection(arena, kind, element) : NULL;
}

static const Type *unify_collections(Arena *arena, const Type *const *types, size_t count)
{
    const Type **elements = ARENA_ARRAY(arena, const Type *, count);
    for (size_t i = 0; i < count; i++)
        elements[i] = types[i]->element;
    const Type *element = type_unify(arena, elements, count);
    return if_all_convert(arena, types, count, collection_of(arena, types[0]->kind, element));
}

/* The list that holds all of some tuples, or the map for some objects. */
static const Type *unify_as_collection(Arena *arena, const Type *const *types, size_t count)
{
    size_t total;
    const Type **all = member_types(arena, types, count, &total);
    TypeKind kind = types[0]->kind == TYPE_TUPLE ? TYPE_LIST : TYPE_MAP;
    const Type *collection = collection_of(arena, kind, type_unify(arena, all, total));
    return if_all_convert(arena, types, count, collection);
}

/* For tuples only, or objects only. */
static const Type *unify_structures(Arena *arena, const Type *const *types, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (!type_same_members(types[0], types[i]))
            return unify_as_collection(arena, types, count);
    }
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, types[0]->count);
    const Type **column = ARENA_ARRAY(arena, const Type *, count);
    for (size_t m = 0; m < types[0]->count; m++) {
        for (size_t i = 0; i < count; i++)
            column[i] = types[i]->members[m].type;
        members[m].type = type_unify(arena, column, count);
        if (!members[m].type)
            return NULL;
    }
    return type_like(arena, types[0], members);
}

/* Lists with tuples, or maps with objects: the latter become a collection first. */
static const Type *unify_mixed(Arena *arena, const Type *const *types, size_t count,
                               TypeKind structure)
{
    const Type **chosen = ARENA_ARRAY(arena, const Type *, count);
    size_t structures = 0;
    for (size_t i = 0; i < count; i++) {
        if (types[i]->kind == structure)
            chosen[structures++] = types[i];
    }
    const Type *collection = unify_as_collection(arena, chosen, structures);
    if (!collection)
        return NULL;
    for (size_t i = 0; i < count; i++)
        chosen[i] = types[i]->kind == structure ? collection : types[i];
    return unify_collections(arena, chosen, count);
}

/* Negative if `a` is the better type to convert both to, zero if neither is. */
static int preference(const Type *a, const Type *b)
{
    static const int rank[] = {
        [TYPE_STRING] = 0, [TYPE_BOOL] = 1, [TYPE_NUMBER] = 1, [TYPE_LIST] = 2,    [TYPE_TUPLE] = 3,
        [TYPE_SET] = 4,    [TYPE_MAP] = 5,  [TYPE_OBJECT] = 6, [TYPE_DYNAMIC] = 7,
    };
    if (a->kind != b->kind)
        return rank[a->kind] - rank[b->kind];
    if (type_is_collection(a))
        return preference(a->element, b->element);
    if (!type_same_members(a, b))
        return 0;
    bool a_wins = false;
    bool b_wins = false;
    for (size_t i = 0; i < a->count; i++) {
        int order = preference(a->members[i].type, b->members[i].type);
        a_wins |= order < 0;
        b_wins |= order > 0;
    }
    return b_wins - a_wins;
}

static int compare_preference(const void *a, const void *b, void *unused)
{
    (void)unused;
    return preference(*(const Type *const *)a, *(const Type *const *)b);
}

/* The most preferred of the types themselves that all the others convert to. */
static const Type *unify_by_preference(Arena *arena, const Type *const *types, size_t count)
{
    const Type **sorted = arena_copy(arena, types, count * sizeof *types);
    g_qsort_with_data(sorted, (int)count, sizeof *sorted, compare_preference, NULL);

    /* What one candidate failed on is tried first for the next, which keeps a failure linear. */
    size_t obstacle = 0;
    for (size_t c = 0; c < count; c++) {
        if (!type_converts(arena, types[obstacle], sorted[c]))
            continue;
        size_t i = 0;
        while (i < count && type_converts(arena, types[i], sorted[c]))
            i++;
        if (i == count)
            return sorted[c];
        obstacle = i;
    }
    return NULL;
}

#define KIND(kind) (1U << (kind))

const Type *type_unify(Arena *arena, const Type *const *types, size_t count)
{
    if (count == 0)
        return NULL;
    unsigned kinds = 0;
    bool all_equal = true;
    for (size_t i = 0; i < count; i++) {
        kinds |= KIND(types[i]->kind);
        all_equal = all_equal && type_equal(types[0], types[i]);
    }
    if (all_equal)
        return types[0];

    bool has_dynamic = kinds & KIND(TYPE_DYNAMIC);
    kinds &= ~KIND(TYPE_DYNAMIC);
    if (kinds >= KIND(TYPE_LIST) && (kinds & (kinds - 1)) == 0) {
        if (has_dynamic)
            return &type_dynamic;
        return type_is_collection(types[0]) ? unify_collections(arena, types, count)
                                            : unify_structures(arena, types, count);
    }
    if ((kinds & KIND(TYPE_TUPLE)) && (kinds & KIND(TYPE_OBJECT)))
        return NULL;

    const Type *unified = NULL;
    if (!has_dynamic && kinds == (KIND(TYPE_LIST) | KIND(TYPE_TUPLE)))
        unified = unify_mixed(arena, types, count, TYPE_TUPLE);
    if (!has_dynamic && kinds == (KIND(TYPE_MAP) | KIND(TYPE_OBJECT)))
        unified = unify_mixed(arena, types, count, TYPE_OBJECT);
    return unified ? unified : unify_by_preference(arena, types, count);
}
