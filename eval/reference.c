#include "eval/reference.h"

#include "eval/eval.h"

typedef struct {
    Str name;
    ReferenceKind kind;
    size_t parts; /* the names that follow it */
} Root;

static const Root *find_root(Str name)
{
    static const Root roots[] = {
        {STR_INIT("var"), REFERENCE_VARIABLE, 1},
        {STR_INIT("local"), REFERENCE_LOCAL, 1},
        {STR_INIT("each"), REFERENCE_EACH, 1},
        {STR_INIT("count"), REFERENCE_COUNT, 1},
        {STR_INIT("self"), REFERENCE_SELF, 0},
        {STR_INIT("module"), REFERENCE_MODULE, 1},
        {STR_INIT("path"), REFERENCE_PATH, 1},
        {STR_INIT("terraform"), REFERENCE_TERRAFORM, 1},
        {STR_INIT("data"), REFERENCE_DATA, 2},
        {STR_INIT("resource"), REFERENCE_RESOURCE, 2},
        {STR_INIT("ephemeral"), REFERENCE_EPHEMERAL, 2},
    };
    static const Root resource_type = {.kind = REFERENCE_RESOURCE, .parts = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        if (str_equal(name, roots[i].name))
            return &roots[i];
    }
    return &resource_type;
}

static bool is_bound(const Binding *bound, Str name)
{
    while (bound && !str_equal(bound->name, name))
        bound = bound->outer;
    return bound;
}

static Name last_name(const Expr *expr)
{
    return expr->kind == EXPR_NAME ? (Name){expr->name, expr->span} : expr->attribute.name;
}

bool reference_of(const Expr *expr, const Binding *bound, Reference *reference)
{
    const Expr *first = expr;
    size_t parts = 0;
    for (; first->kind == EXPR_ATTRIBUTE && parts < 2; parts++)
        first = first->attribute.object;
    if (first->kind != EXPR_NAME || is_bound(bound, first->name))
        return false;
    const Root *root = find_root(first->name);
    if (parts != root->parts && parts != 0)
        return false;

    Name name = last_name(expr);
    *reference = (Reference){
        .kind = parts == root->parts ? root->kind : REFERENCE_BARE,
        .name = name.text,
        .span = expr->span,
        .name_span = name.span,
        .in_angle = first->in_angle,
        .root = last_name(first),
    };
    if (reference->kind == REFERENCE_RESOURCE || reference->kind == REFERENCE_DATA ||
        reference->kind == REFERENCE_EPHEMERAL)
        reference->type = last_name(expr->attribute.object).text;
    return true;
}

typedef struct {
    const Binding *bound;
    ReferenceVisitor *visit;
    void *context;
} Walker;

/* What is done next with the value of an expression. */
typedef struct {
    Name attribute;
    bool indexed;
    const Expr *key;
} Use;

static void walk(const Walker *walker, const Expr *expr, Use use);

static void walk_child(void *walker, const Expr *expr)
{
    if (expr->kind != EXPR_LITERAL)
        walk(walker, expr, (Use){0});
}

static void walk_loop(const Walker *walker, const Loop *loop)
{
    walk(walker, loop->collection, (Use){0});
    Binding key = {walker->bound, loop->key_name.text};
    Binding value = {&key, loop->value_name.text};
    Walker inner = {&value, walker->visit, walker->context};
    const Expr *parts[] = {loop->key, loop->value, loop->condition};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            walk(&inner, parts[i], (Use){0});
    }
}

/* The `b` of a[*].b.c, or nothing if an index comes first. */
static Name splat_attribute(const Expr *splat)
{
    const Expr *step = splat->splat.each;
    for (const Expr *base = expr_base(step); base; step = base, base = expr_base(step)) {
        if (base == splat->splat.item && step->kind == EXPR_ATTRIBUTE)
            return step->attribute.name;
    }
    return (Name){0};
}

static bool is_conversion(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->call.count == 2 &&
           (str_is(expr->call.name.text, "convert") ||
            str_is(expr->call.name.text, "core::convert"));
}

static void walk(const Walker *walker, const Expr *expr, Use use)
{
    Reference reference;
    if ((expr->kind == EXPR_NAME || expr->kind == EXPR_ATTRIBUTE) &&
        reference_of(expr, walker->bound, &reference)) {
        reference.attribute = use.attribute.text;
        reference.attribute_span = use.attribute.span;
        reference.indexed = use.indexed;
        reference.key = use.key;
        if (reference.name.len)
            walker->visit(walker->context, &reference);
    } else if (expr->kind == EXPR_ATTRIBUTE) {
        walk(walker, expr->attribute.object, (Use){expr->attribute.name});
    } else if (expr->kind == EXPR_INDEX) {
        Use index = {.indexed = true, .key = expr->index.key};
        if (!use.indexed)
            index.attribute = use.attribute;
        walk(walker, expr->index.collection, index);
        walk(walker, expr->index.key, (Use){0});
    } else if (expr->kind == EXPR_SPLAT) {
        walk(walker, expr->splat.source, (Use){splat_attribute(expr), true});
        walk(walker, expr->splat.each, (Use){0});
    } else if (expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR) {
        walk_loop(walker, expr->loop);
    } else if (is_conversion(expr)) {
        /* The second argument is a type, in which `string` is no reference. */
        walk(walker, expr->call.arguments[0], (Use){0});
    } else {
        expr_each_child(expr, walk_child, (void *)walker);
    }
}

void references_walk(const Expr *expr, const Binding *bound, ReferenceVisitor *visit, void *context)
{
    walk(&(Walker){bound, visit, context}, expr, (Use){0});
}

bool reference_continues_shell_text(const Reference *reference, Span *text)
{
    Span span = reference->span;
    if (span.source == text->source && span.start > text->start && span.end <= text->end)
        return true;
    if (reference->kind != REFERENCE_BARE || span.start < 2 ||
        !str_is(span_text((Span){span.source, span.start - 2, span.start}), "${"))
        return false;

    /* With spaces, it was meant as an expression. */
    Str source = span.source->text;
    while (span.end < source.len && !strchr("}$ \t\r\n", source.ptr[span.end]))
        span.end++;
    *text = span;
    return false;
}

const Expr *expr_base(const Expr *expr)
{
    return expr->kind == EXPR_ATTRIBUTE ? expr->attribute.object
           : expr->kind == EXPR_INDEX   ? expr->index.collection
           : expr->kind == EXPR_SPLAT   ? expr->splat.source
                                        : NULL;
}
