/* The syntax tree. It is read-only once parsed, and points into its Source and its arena. */
#ifndef HCLRUN_PARSER_TREE_H
#define HCLRUN_PARSER_TREE_H

#include "base/source.h"
#include "value/value.h"

/* Bounds every recursive walk of an expression: 8 KiB of an 8 MiB stack for each level. */
enum {
    MAX_TREE_HEIGHT = 1000
};

typedef struct Expr Expr;
typedef struct Block Block;

/* An identifier, or a block label with its escapes decoded. No NUL follows `text`. */
typedef struct {
    Str text;
    Span span; /* a quoted label's takes in the quotes */
} Name;

typedef enum {
    OP_OR,
    OP_AND,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_NOT,
    OP_NEGATE,
} Operator;

/* Each comment names the member of Expr that the kind uses. */
typedef enum {
    EXPR_ERROR,     /* reported broken text; for editors, `inner` is what was made of it, or NULL */
    EXPR_LITERAL,   /* literal: also a string or heredoc that holds only text */
    EXPR_NAME,      /* name */
    EXPR_ATTRIBUTE, /* attribute: a.b */
    EXPR_INDEX,     /* index: a[k], a.0 */
    EXPR_SPLAT,     /* splat: a[*].b, a.*.b */
    EXPR_SPLAT_ITEM,    /* none: the current element of the nearest splat around it */
    EXPR_CALL,          /* call */
    EXPR_UNARY,         /* unary */
    EXPR_BINARY,        /* binary */
    EXPR_CONDITIONAL,   /* conditional */
    EXPR_PARENS,        /* inner */
    EXPR_TUPLE,         /* tuple */
    EXPR_OBJECT,        /* object */
    EXPR_FOR,           /* loop */
    EXPR_TEMPLATE,      /* template */
    EXPR_INTERPOLATION, /* interpolation: ${a} or $<a>, only as a part of a template */
    EXPR_TEMPLATE_IF,   /* conditional: %{if}, only as a part; both branches are templates */
    EXPR_TEMPLATE_FOR,  /* loop: %{for}, only as a part; `value` is a template */
} ExprKind;

typedef struct {
    /* A bare name, `null` and `true` too, has become a string literal. Anything else is as written,
     * even `a.b`, which only a `providers` map may have. */
    const Expr *key;
    const Expr *value;
    bool bare_key;
} ObjectItem;

typedef struct {
    Name key_name; /* empty if only one name is given */
    Name value_name;
    const Expr *collection;
    const Expr *key; /* NULL unless it makes an object */
    const Expr *value;
    const Expr *condition; /* or NULL */
    bool grouped;          /* `...` follows the value */
} Loop;

struct Expr {
    ExprKind kind;
    uint16_t height; /* the levels below it; only the parser sets it */
    bool in_prov;    /* written in a .prov file, so the templates that a call renders have $<> */
    bool in_angle;   /* a name or call that stands inside $<...> */
    Span span;
    union {
        const Value *literal;
        Str name;
        const Expr *inner;
        struct {
            const Expr *object;
            Name name;
        } attribute;
        struct {
            const Expr *collection;
            const Expr *key;
            bool dotted; /* a.0 */
        } index;
        /* a[*].b[0] is [for item in a : item.b[0]], so `each` is item.b[0] with an EXPR_SPLAT_ITEM
         * for item. That node's span is the `[*]` or `.*`, where the spans of `each` start. */
        struct {
            const Expr *source;
            const Expr *each;
            const Expr *item;
            bool dotted; /* a.*.b */
        } splat;
        struct {
            Name name; /* whole, as in provider::aws::arn_parse */
            const Expr *const *arguments;
            uint32_t count;
            bool expand; /* `...` follows the last argument */
        } call;
        struct {
            Operator op; /* the first byte of the span */
            const Expr *operand;
        } unary;
        struct {
            Operator op;
            const Expr *left;
            const Expr *right;
        } binary;
        struct {
            const Expr *condition;
            const Expr *then;
            const Expr *otherwise; /* an empty template where %{else} is left out */
        } conditional;
        struct {
            const Expr *const *items;
            size_t count;
        } tuple;
        struct {
            const ObjectItem *items;
            size_t count;
        } object;
        const Loop *loop;
        /* Text parts are string literals: decoded, stripped for `~` and dedented. */
        struct {
            const Expr *const *parts;
            size_t count;
            bool unwrap; /* "${a}": one ${} alone, whose value is not made a string */
        } template;
        struct {
            const Expr *value;
            bool angle; /* written $<...> */
        } interpolation;
    };
};

typedef struct {
    Name name;
    const Expr *value;
    Span span; /* name to value */
} Attribute;

/* Both lists are in source order, and no two attributes have the same name. */
typedef struct {
    const Attribute *attributes;
    size_t attribute_count;
    const Block *blocks;
    size_t block_count;
    Span span; /* with the braces, or the whole file */
    bool in_prov;
    bool damaged; /* a syntax error may have cost it a statement: do not report what it lacks */
} Body;

struct Block {
    Name type;
    const Name *labels;
    size_t label_count;
    Span header; /* type and labels */
    Span span;   /* header to closing brace */
    Body body;
};

/* The fields of the kind are left for the caller to fill. */
Expr *expr_new(Arena *arena, ExprKind kind, Span span);
Expr *expr_literal(Arena *arena, const Value *value, Span span);

/* Visits the direct children in source order. A splat's are `source` and `each`. */
typedef void ExprVisitor(void *context, const Expr *child);
void expr_each_child(const Expr *expr, ExprVisitor *visit, void *context);

/* Without the parentheses around it. */
const Expr *expr_unparenthesized(const Expr *expr);

/* True for a string literal, whose text is then stored. */
bool expr_is_string(const Expr *expr, Str *text);

/* "attribute", "template_if". */
const char *expr_kind_name(ExprKind kind);

/* As written: "&&". */
const char *operator_text(Operator op);

/* The attribute, or the first block of that type; NULL if there is none. */
const Attribute *body_attribute(const Body *body, const char *name);
const Block *body_block(const Body *body, const char *type);

#endif
