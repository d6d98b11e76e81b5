/* What may be written in a block. Drives validation, diffs, state and completion. */
#ifndef HCLRUN_SCHEMA_SCHEMA_H
#define HCLRUN_SCHEMA_SCHEMA_H

#include "base/diag.h"
#include "parser/tree.h"
#include "value/value.h"

enum {
    FIELD_REQUIRED = 1 << 0,
    FIELD_OPTIONAL = 1 << 1,
    FIELD_COMPUTED = 1 << 2,  /* set by hclrun; with FIELD_OPTIONAL, only when left out */
    FIELD_SENSITIVE = 1 << 3, /* its value is always marked */
    FIELD_REPLACES = 1 << 4,  /* a change replaces the instance */
    FIELD_SINGLE = 1 << 5,    /* a nested block that may be written once only */
    FIELD_CONSTANT = 1 << 6,  /* read while loading, so in JSON a string is no template */
    FIELD_KEYWORD = 1 << 7,   /* a keyword, type or reference, which is never evaluated */
    FIELD_SPARSE = 1 << 8,    /* a map whose new entries replace nothing while null */
    FIELD_SHELL = 1 << 9,     /* shell text, or a list of entries that make one script */
    FIELD_LOCAL_PATH =
        1 << 10, /* names a file or folder on this machine that is read, or several */

    FIELD_WRITE_ONLY = 1 << 11, /* goes to the provider, and is null in plans and the state */
    FIELD_DEPRECATED = 1 << 12,
    FIELD_AS_BLOCKS = 1 << 13, /* a list or set of objects that may be written as blocks too */
};

/* How a field holds the objects of its nested blocks or nested attributes. */
typedef enum {
    NESTING_LIST,
    NESTING_SET,
    NESTING_MAP,    /* a block has its key as a label */
    NESTING_SINGLE, /* one object, or null */
    NESTING_GROUP,  /* one object, which is there even if no block is written */
} Nesting;

typedef struct Schema Schema;

typedef struct {
    const char *name;
    const Type *type; /* NULL for a nested block */
    unsigned flags;
    const char *summary;  /* one sentence, for hover and the reference */
    const char *fallback; /* a primitive default, as text that converts to `type`; or NULL */
    const Schema *block;  /* a nested block; see `nesting` */
    const char *renamed;  /* deprecated: the name to write instead */
    const char *const
        *choices; /* what editors offer, up to a NULL; the schema's check enforces it */
    /* Of an argument whose objects have fields of their own: nested attributes, or with
     * FIELD_AS_BLOCKS what such a block may hold. */
    const Schema *nested;
    Nesting nesting;    /* of `block` or `nested` */
    uint16_t min_items; /* of `block` */
    uint16_t max_items; /* likewise; 0 for no limit */
} Field;

/* A block whose arguments have been evaluated. */
typedef struct {
    const Schema *schema;
    const Body *body;
    Span span;          /* the block's header */
    const Value *value; /* an object with every field; those left out are null or their default */
    uint64_t defaulted; /* bit N is set if field N took its default; see arguments_took_default */
} Arguments;

struct Schema {
    const char *name;
    const char *summary;
    const Field *fields; /* ends with a zeroed entry */
    /* Rules beyond types, or NULL. Runs in every phase, so any argument may be unknown. */
    void (*check)(Arena *arena, const Arguments *arguments, Diags *diags);
    const char *labels[2]; /* what each label is, for the language's own blocks */
    bool needs_connection; /* for a provisioner: it works on a host */
    bool is_provided; /* by an installed provider, which takes a null for a read-only attribute */
    const Type *type; /* what schema_type gives, if it has been worked out; or NULL */
};

const Schema *schema_find(const Schema *const *schemas, Str name);
const Field *schema_field(const Schema *schema, Str name);

size_t schema_field_count(const Schema *schema);

/* Its bit in Arguments.defaulted. Only the first 64 fields have one. */
static inline uint64_t field_bit(const Schema *schema, const Field *field)
{
    return field - schema->fields < 64 ? UINT64_C(1) << (field - schema->fields) : 0;
}

/* What the blocks of that name may hold; NULL if it cannot be written as a block. */
static inline const Schema *field_block(const Field *field)
{
    return field->flags & FIELD_AS_BLOCKS ? field->nested : field->block;
}

/* The schema of the objects in its value, be they blocks or nested attributes; or NULL. */
static inline const Schema *field_objects(const Field *field)
{
    return field->block ? field->block : field->flags & FIELD_AS_BLOCKS ? NULL : field->nested;
}

static inline bool nesting_is_collection(Nesting nesting)
{
    return nesting != NESTING_SINGLE && nesting != NESTING_GROUP;
}

/* What holds objects of the type `object` in that way. */
const Type *nesting_type(Arena *arena, Nesting nesting, const Type *object);

/* Its own type, or that of a nested block's objects together. */
const Type *field_type(Arena *arena, const Field *field);

/* The object type with every field. */
const Type *schema_type(Arena *arena, const Schema *schema);

/* The expression of an argument, or NULL if it is left out. */
static inline const Expr *body_argument(const Body *body, const char *name)
{
    const Attribute *attribute = body_attribute(body, name);
    return attribute ? attribute->value : NULL;
}

#endif
