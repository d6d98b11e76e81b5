/* Values. Immutable and shared by pointer, so any thread may read one. */
#ifndef HCLRUN_VALUE_VALUE_H
#define HCLRUN_VALUE_VALUE_H

#include "value/type.h"

enum {
    VALUE_NULL = 1 << 0,
    VALUE_UNKNOWN = 1 << 1,
    VALUE_SENSITIVE = 1 << 2,
    VALUE_ERROR = 1 << 3, /* always with VALUE_UNKNOWN */
    /* Set on a collection when it is built, for any depth. */
    VALUE_HOLDS_UNKNOWN = 1 << 4,
    VALUE_HOLDS_SENSITIVE = 1 << 5,
    VALUE_BIG = 1 << 6, /* a number that is no int64_t */
};

struct Value {
    const Type *type;
    uint16_t flags;
    uint16_t depth;  /* of nesting */
    uint32_t length; /* bytes of a string, or items of a collection */
    union {
        bool boolean;
        int64_t integer;
        const struct BigNumber *big;
        const char *text;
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
const Value *value_bool(bool truth);
const Value *value_int(Arena *arena, int64_t integer);

/* `text` is valid UTF-8 that lives as long as the value. It is copied only to normalise it. */
const Value *value_string(Arena *arena, Str text);

/* These adopt their arrays, which must live as long as the value, and may reorder them. A list's,
 * set's or map's items already have the type `element`. Of equal keys, the last wins. */
const Value *value_tuple(Arena *arena, const Value **items, size_t count);
const Value *value_list(Arena *arena, const Type *element, const Value **items, size_t count);
const Value *value_set(Arena *arena, const Type *element, const Value **items, size_t count);
const Value *value_map(Arena *arena, const Type *element, Entry *entries, size_t count);
const Value *value_object(Arena *arena, Entry *entries, size_t count);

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

static inline bool value_is_sensitive(const Value *value)
{
    return value->flags & VALUE_SENSITIVE;
}

/* Sensitive itself, or at any depth. */
static inline bool value_has_sensitive(const Value *value)
{
    return value->flags & (VALUE_SENSITIVE | VALUE_HOLDS_SENSITIVE);
}

static inline Str value_text(const Value *string)
{
    return (Str){string->text, string->length};
}

/* The item of a present map or object, or NULL. It does not take on the collection's mark. */
const Value *value_get(const Value *mapping, Str key);

const Value *value_mark(Arena *arena, const Value *value);
const Value *value_unmark(Arena *arena, const Value *value);
const Value *value_unmark_deep(Arena *arena, const Value *value);

/* `value`, also sensitive wherever `model` is at the same path. */
const Value *value_mark_like(Arena *arena, const Value *value, const Value *model);

/* Same type and content, marks aside. An unknown is identical only to an unknown of its type. */
bool value_identical(const Value *a, const Value *b);

/* Whether both are sensitive at exactly the same paths. */
bool value_same_marks(const Value *a, const Value *b);

/* Copies to `to` those parts of `value` that live in `from`, each once, and shares the rest. */
const Value *value_keep(Arena *to, const Arena *from, const Value *value);

#endif
