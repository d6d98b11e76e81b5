#include "parser/tree.h"

Expr *expr_new(Arena *arena, ExprKind kind, Span span)
{
    Expr *expr = ARENA_NEW(arena, Expr);
    expr->kind = kind;
    expr->span = span;
    return expr;
}

Expr *expr_literal(Arena *arena, const Value *value, Span span)
{
    Expr *expr = expr_new(arena, EXPR_LITERAL, span);
    expr->literal = value;
    return expr;
}

static void visit_all(const Expr *const *children, size_t count, ExprVisitor *visit, void *context)
{
    for (size_t i = 0; i < count; i++) {
        if (children[i])
            visit(context, children[i]);
    }
}

void expr_each_child(const Expr *expr, ExprVisitor *visit, void *context)
{
    switch (expr->kind) {
    case EXPR_ERROR:
    case EXPR_LITERAL:
    case EXPR_NAME:
    case EXPR_SPLAT_ITEM:
        break;
    case EXPR_ATTRIBUTE:
        visit(context, expr->attribute.object);
        break;
    case EXPR_INDEX:
        visit(context, expr->index.collection);
        visit(context, expr->index.key);
        break;
    case EXPR_SPLAT:
        visit(context, expr->splat.source);
        visit(context, expr->splat.each);
        break;
    case EXPR_CALL:
        visit_all(expr->call.arguments, expr->call.count, visit, context);
        break;
    case EXPR_UNARY:
        visit(context, expr->unary.operand);
        break;
    case EXPR_BINARY:
        visit(context, expr->binary.left);
        visit(context, expr->binary.right);
        break;
    case EXPR_CONDITIONAL:
    case EXPR_TEMPLATE_IF:
        visit(context, expr->conditional.condition);
        visit(context, expr->conditional.then);
        visit(context, expr->conditional.otherwise);
        break;
    case EXPR_PARENS:
        visit(context, expr->inner);
        break;
    case EXPR_TUPLE:
        visit_all(expr->tuple.items, expr->tuple.count, visit, context);
        break;
    case EXPR_OBJECT:
        for (size_t i = 0; i < expr->object.count; i++) {
            visit(context, expr->object.items[i].key);
            visit(context, expr->object.items[i].value);
        }
        break;
    case EXPR_FOR:
    case EXPR_TEMPLATE_FOR: {
        const Loop *loop = expr->loop;
        const Expr *children[] = {loop->collection, loop->key, loop->value, loop->condition};
        visit_all(children, G_N_ELEMENTS(children), visit, context);
        break;
    }
    case EXPR_TEMPLATE:
        visit_all(expr->template.parts, expr->template.count, visit, context);
        break;
    case EXPR_INTERPOLATION:
        visit(context, expr->interpolation.value);
        break;
    }
}

const Expr *expr_unparenthesized(const Expr *expr)
{
    while (expr->kind == EXPR_PARENS)
        expr = expr->inner;
    return expr;
}

bool expr_is_string(const Expr *expr, Str *text)
{
    if (expr->kind != EXPR_LITERAL || !value_is_present(expr->literal) ||
        expr->literal->type->kind != TYPE_STRING)
        return false;
    *text = value_text(expr->literal);
    return true;
}

const char *expr_kind_name(ExprKind kind)
{
    static const char *const names[] = {
        [EXPR_ERROR] = "error",
        [EXPR_LITERAL] = "literal",
        [EXPR_NAME] = "name",
        [EXPR_ATTRIBUTE] = "attribute",
        [EXPR_INDEX] = "index",
        [EXPR_SPLAT] = "splat",
        [EXPR_SPLAT_ITEM] = "splat_item",
        [EXPR_CALL] = "call",
        [EXPR_UNARY] = "unary",
        [EXPR_BINARY] = "binary",
        [EXPR_CONDITIONAL] = "conditional",
        [EXPR_PARENS] = "parentheses",
        [EXPR_TUPLE] = "tuple",
        [EXPR_OBJECT] = "object",
        [EXPR_FOR] = "for",
        [EXPR_TEMPLATE] = "template",
        [EXPR_INTERPOLATION] = "interpolation",
        [EXPR_TEMPLATE_IF] = "template_if",
        [EXPR_TEMPLATE_FOR] = "template_for",
    };
    return names[kind];
}

const char *operator_text(Operator op)
{
    static const char *const texts[] = {
        [OP_OR] = "||",    [OP_AND] = "&&",        [OP_EQUAL] = "==",   [OP_NOT_EQUAL] = "!=",
        [OP_LESS] = "<",   [OP_LESS_EQUAL] = "<=", [OP_GREATER] = ">",  [OP_GREATER_EQUAL] = ">=",
        [OP_ADD] = "+",    [OP_SUBTRACT] = "-",    [OP_MULTIPLY] = "*", [OP_DIVIDE] = "/",
        [OP_MODULO] = "%", [OP_NOT] = "!",         [OP_NEGATE] = "-",
    };
    return texts[op];
}

const Attribute *body_attribute(const Body *body, const char *name)
{
    Str wanted = str_of(name);
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (str_equal(body->attributes[i].name.text, wanted))
            return &body->attributes[i];
    }
    return NULL;
}

const Block *body_block(const Body *body, const char *type)
{
    Str wanted = str_of(type);
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_equal(body->blocks[i].type.text, wanted))
            return &body->blocks[i];
    }
    return NULL;
}
