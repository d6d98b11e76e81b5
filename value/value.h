/* Values. Immutable and shared by pointer, so any thread may read one. */
#ifndef HCLRUN_VALUE_VALUE_H
#define HCLRUN_VALUE_VALUE_H

#include "value/type.h"

enum {
    VALUE_NULL = 1 << 0,
    VALUE_UNKNOWN = 1 << 1,
    VALUE_SENSITIVE = 1 << 2, /* is not shown */
    VALUE_EPHEMERAL = 1 << 3, /* is not shown, nor kept in a saved plan or the state */
    /* Set on a collection when it is built, for any depth. */
    VALUE_HOLDS_SENSITIVE = 1 << 4,
    VALUE_HOLDS_EPHEMERAL = 1 << 5,
    VALUE_HOLDS_UNKNOWN = 1 << 6,
    VALUE_ERROR = 1 << 7,    /* always with VALUE_UNKNOWN */
    VALUE_BIG = 1 << 8,      /* a number that is no int64_t */
    VALUE_NOT_NULL = 1 << 9, /* an unknown that will not turn out to be null */
    VALUE_BOUNDED = 1 << 10, /* an unknown that has a `range`; see value/range.h */
    /* Comes from what -limit leaves out and has yet to be made; see engine/plan/limit.h. */
    VALUE_LEFT_OUT = 1 << 12,
    VALUE_HOLDS_LEFT_OUT = 1 << 14,

    VALUE_MARKS = VALUE_SENSITIVE | VALUE_EPHEMERAL | VALUE_LEFT_OUT,
    VALUE_HOLDS_SHIFT = 2, /* from a mark to its HOLDS flag */
    VALUE_HOLDS_MARKS = VALUE_MARKS << VALUE_HOLDS_SHIFT,
};

/* Any of VALUE_MARKS. Whatever is computed from a value takes on its marks. */
typedef unsigned Marks;

/* Both ends are included, and are rounded outwards. An infinity stands for no bound. */
typedef struct {
    double least;
    double most;
} Range;

struct Value {
    const Type *type;
    uint16_t flags;
    uint16_t depth;  /* of nesting */
    uint32_t length; /* bytes of a string, or items of a collection */
    /* The values within, and the bytes of their text, at any depth. A shared part counts each time
     * it appears, so these say what a walk costs. Both saturate. See value/limits.h. */
    uint32_t parts;
    uint32_t bytes;
    union {
        bool boolean;
        struct {
            union {
                int64_t integer;
                const struct BigNumber *big;
            };
            uint32_t precision; /* in bits; see value/number.h */
        };
        const char *text;
        Range range;
        struct {
            const Value *const *items; /* a set's are sorted; a map's or object's follow `keys` */
            const Str *keys;           /* map, object: sorted */
        };
    };
};

typedef struct {
    Str key;
    const Value *value;
} Entry;

/* The result of a failure that has been reported. Operations on it yield it again in silence. */
extern const Value value_error;

const Value *value_null(Arena *arena, const Type *type);
const Value *value_unknown(Arena *arena, const Type *type);
const Value *value_unknown_not_null(Arena *arena, const Type *type);
/* An unknown string that is not null and starts with `prefix`, which value_text gives back. That
 * of any other unknown is empty. */
const Value *value_unknown_string(Arena *arena, Str prefix);
const Value *value_bool(bool truth);
const Value *value_int(Arena *arena, int64_t integer);

/* `text` is valid UTF-8 that lives as long as the value. It is copied only to normalise it. */
const Value *value_string(Arena *arena, Str text);

/* These may reorder their arrays. They adopt `items`, which must live as long as the value, but not
 * `entries`. A list's, set's or map's items already have the type `element`. Of equal keys, the
 * last wins. A set drops repeats and takes over its items' marks. Keys must be NFC, as the text of
 * any value is. */
const Value *value_tuple(Arena *arena, const Value **items, size_t count);
const Value *value_list(Arena *arena, const Type *element, const Value **items, size_t count);
const Value *value_set(Arena *arena, const Type *element, const Value **items, size_t count);
const Value *value_map(Arena *arena, const Type *element, Entry *entries, size_t count);
const Value *value_object(Arena *arena, Entry *entries, size_t count);

/* A list, set or map (`kind`) whose element type is that of its items. Untyped nulls and unknowns
 * among them take that type too. NULL if the others differ. A map's `keys` are sorted. */
const Value *value_collect(Arena *arena, TypeKind kind, const Str *keys, const Value **items,
                           size_t count);

/* By key. Equal keys keep their order. */
void entries_sort(Entry *entries, size_t count);

/* An object with one item for each member of `type`, in their order. It shares `type` if the items
 * have those types, which is the cheap way to make many objects of one shape. */
const Value *value_object_of(Arena *arena, const Type *type, const Value **items);

/* A collection with the kind, length, keys and own marks of `model`, and other items. Those of a
 * list, set or map keep their type. */
const Value *value_like(Arena *arena, const Value *model, const Value **items);

/* An object like `object`, with one attribute added or replaced. */
const Value *value_with(Arena *arena, const Value *object, Str name, const Value *attribute);

static inline bool value_is_error(const Value *value)
{
    return value->flags & VALUE_ERROR;
}

static inline bool value_is_null(const Value *value)
{
    return value->flags & VALUE_NULL;
}

static inline bool value_is_known(const Value *value)
{
    return !(value->flags & VALUE_UNKNOWN);
}

static inline bool value_is_wholly_known(const Value *value)
{
    return !(value->flags & (VALUE_UNKNOWN | VALUE_HOLDS_UNKNOWN));
}

/* Known and not null, so its content may be read. */
static inline bool value_is_present(const Value *value)
{
    return !(value->flags & (VALUE_NULL | VALUE_UNKNOWN));
}

/* Present, with no unknown and no mark at any depth. */
static inline bool value_is_plain(const Value *value)
{
    return !(value->flags & ~VALUE_BIG);
}

/* Known not to be null, even if it is otherwise unknown. */
static inline bool value_is_never_null(const Value *value)
{
    return value_is_present(value) || (value->flags & VALUE_NOT_NULL);
}

static inline Marks value_marks(const Value *value)
{
    return value->flags & VALUE_MARKS;
}

/* Its own, and those at any depth. */
static inline Marks value_marks_deep(const Value *value)
{
    return (value->flags | value->flags >> VALUE_HOLDS_SHIFT) & VALUE_MARKS;
}

/* Not to be shown, which is true of an ephemeral value too. */
static inline bool value_is_sensitive(const Value *value)
{
    return value->flags & VALUE_MARKS;
}

/* The same of itself, or of a part at any depth. */
static inline bool value_has_sensitive(const Value *value)
{
    return value->flags & (VALUE_MARKS | VALUE_HOLDS_MARKS);
}

static inline bool value_has_ephemeral(const Value *value)
{
    return value->flags & (VALUE_EPHEMERAL | VALUE_HOLDS_EPHEMERAL);
}

/* Whether `items` may be read. */
static inline bool value_has_items(const Value *value)
{
    return value_is_present(value) && value->type->kind >= TYPE_LIST;
}

static inline Str value_text(const Value *string)
{
    return (Str){string->text, string->length};
}

/* A key of a present map or object, as a string. */
const Value *value_key(Arena *arena, const Value *mapping, size_t index);

/* The item of a present map or object, or NULL. It does not take on the collection's marks. */
const Value *value_get(const Value *mapping, Str key);

/* `value` with just these marks of its own. Those of its items stay. */
const Value *value_set_marks(Arena *arena, const Value *value, Marks marks);

static inline const Value *value_add_marks(Arena *arena, const Value *value, Marks marks)
{
    return marks ? value_set_marks(arena, value, value_marks(value) | marks) : value;
}

/* Makes it sensitive. */
const Value *value_mark(Arena *arena, const Value *value);

/* Both remove either mark. */
const Value *value_unmark(Arena *arena, const Value *value);
const Value *value_unmark_deep(Arena *arena, const Value *value);

/* `value` with a null of the same type for each ephemeral part. */
const Value *value_without_ephemeral(Arena *arena, const Value *value);

static inline const Value *value_mark_if(Arena *arena, const Value *value, bool sensitive)
{
    return sensitive ? value_mark(arena, value) : value;
}

/* `value`, also with the marks that `model` has at each path. */
const Value *value_mark_like(Arena *arena, const Value *value, const Value *model);

/* Same type and content, marks aside. An unknown is identical only to an unknown of its type. */
bool value_identical(const Value *a, const Value *b);

typedef enum {
    EQUALITY_FALSE,
    EQUALITY_TRUE,
    EQUALITY_UNKNOWN,
} Equality;

/* The == operator, marks aside: nothing is converted, and any null equals any other. */
Equality value_equals(const Value *a, const Value *b);

/* Whether a present set has an item equal to `item`, which has its element type. By bisection. */
Equality value_set_has(const Value *set, const Value *item);

/* Whether both have the same marks at the same paths. */
bool value_same_marks(const Value *a, const Value *b);

/* Copies to `to` those parts of `value` that live in `from`, each once, and shares the rest. */
const Value *value_keep(Arena *to, const Arena *from, const Value *value);

/* The same, but shares whichever types, keys and values equal those at the same path in `model`,
 * which is NULL or lives as long as `to`. Pass a block's previous instance to save most of the
 * memory of the next. */
const Value *value_keep_like(Arena *to, const Arena *from, const Value *value, const Value *model);

/* value_keep, then arena_reset(from). A large value is not copied: `to` adopts its memory. */
const Value *value_keep_last(Arena *to, Arena *from, const Value *value);

#endif
