/* Types. Immutable, and shared by pointer. */
#ifndef HCLRUN_VALUE_TYPE_H
#define HCLRUN_VALUE_TYPE_H

#include "base/str.h"

#include <stdint.h>

typedef enum {
    TYPE_DYNAMIC, /* `any` in a constraint; "not known yet" in a null or unknown value */
    TYPE_BOOL,
    TYPE_NUMBER,
    TYPE_STRING,
    TYPE_LIST, /* from here on, values have items */
    TYPE_SET,
    TYPE_MAP,
    TYPE_TUPLE,
    TYPE_OBJECT,
} TypeKind;

typedef struct Type Type;
typedef struct Value Value;

typedef struct {
    Str name; /* empty in a tuple */
    const Type *type;
    bool optional;         /* in constraints only */
    const Value *fallback; /* optional()'s default, or NULL */
} TypeMember;

struct Type {
    TypeKind kind;
    uint32_t count;            /* of `members` */
    const Type *element;       /* list, set, map */
    const TypeMember *members; /* tuple; object, sorted by name */

    /* Set by the constructors below. A type in a static table may leave them zero. */
    const Str *keys; /* the names of an object's members, for its values to share */
    uint32_t parts;  /* the types within, at any depth, shared ones counted each time */
    uint32_t depth;
};

extern const Type type_dynamic, type_bool, type_number, type_string;
extern const Type type_string_list, type_string_set, type_string_map, type_number_list;
extern const Type type_dynamic_list, type_dynamic_set, type_dynamic_map;

/* `kind` is TYPE_LIST, TYPE_SET or TYPE_MAP. */
const Type *type_collection(Arena *arena, TypeKind kind, const Type *element);

/* Both adopt `members`, which must live as long as the type. type_object sorts them. */
const Type *type_tuple(Arena *arena, TypeMember *members, size_t count);
const Type *type_object(Arena *arena, TypeMember *members, size_t count);

/* An object's attribute, or NULL. */
const TypeMember *type_member(const Type *type, Str name);

bool type_equal_apart(const Type *a, const Type *b);

/* A constraint with optional attributes is not equal to the type of any value. */
static inline bool type_equal(const Type *a, const Type *b)
{
    return a == b || type_equal_apart(a, b);
}

/* Whether both are tuples of one length, or objects with the same attribute names. */
bool type_same_members(const Type *a, const Type *b);

/* A tuple or object type like `model`, with other types for its members. Adopts `members`. */
const Type *type_like(Arena *arena, const Type *model, TypeMember *members);

/* Whether `any` stands in it at any depth. */
bool type_has_dynamic(const Type *type);

static inline bool type_is_primitive(const Type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_NUMBER || type->kind == TYPE_STRING;
}

static inline bool type_is_collection(const Type *type)
{
    return type->kind == TYPE_LIST || type->kind == TYPE_SET || type->kind == TYPE_MAP;
}

static inline bool type_is_sequence(const Type *type)
{
    return type->kind == TYPE_LIST || type->kind == TYPE_SET || type->kind == TYPE_TUPLE;
}

static inline bool type_is_mapping(const Type *type)
{
    return type->kind == TYPE_MAP || type->kind == TYPE_OBJECT;
}

const char *type_kind_name(TypeKind kind);

/* For messages: "list of string". */
Str type_name(Arena *arena, const Type *type);

/* The same with its article, and without a last "of dynamic": "an object", "a list". */
const char *type_phrase(Arena *arena, const Type *type);

/* As a constraint is written: "list(string)". */
Str type_syntax(Arena *arena, const Type *type);

#endif
