/* Trees as text with no places in it, for comparing them. */
#ifndef HCLRUN_TESTS_TREE_TEXT_H
#define HCLRUN_TESTS_TREE_TEXT_H

#include "parser/tree.h"
#include "value/print.h"

static inline void tree_put_head(GString *out, const Expr *expr)
{
    if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY)
        g_string_append(out,
                        operator_text(expr->kind == EXPR_UNARY ? expr->unary.op : expr->binary.op));
    else if (expr->kind == EXPR_ATTRIBUTE)
        g_string_append_printf(out, ".%.*s", STR_ARG(expr->attribute.name.text));
    else if (expr->kind == EXPR_CALL)
        g_string_append_printf(out, "%.*s%s", STR_ARG(expr->call.name.text),
                               expr->call.expand ? "..." : "");
    else
        g_string_append(out, expr_kind_name(expr->kind));

    if (expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR)
        g_string_append_printf(out, " %.*s,%.*s%s", STR_ARG(expr->loop->key_name.text),
                               STR_ARG(expr->loop->value_name.text),
                               expr->loop->grouped ? "..." : "");
    if (expr->kind == EXPR_TEMPLATE && expr->template.unwrap)
        g_string_append(out, " unwrap");
}

static inline void tree_put_expr(void *context, const Expr *expr)
{
    GString *out = context;
    Str text;
    if (out->len)
        g_string_append_c(out, ' ');
    if (expr_is_string(expr, &text)) {
        print_go_quoted(out, text);
    } else if (expr->kind == EXPR_LITERAL) {
        value_print(out, expr->literal, 0);
    } else if (expr->kind == EXPR_NAME) {
        str_append(out, expr->name);
    } else {
        g_string_append_c(out, '(');
        tree_put_head(out, expr);
        expr_each_child(expr, tree_put_expr, out);
        g_string_append_c(out, ')');
    }
}

/* "${a}" and (a) mean a, and the formatter may turn one into another at the top of a value. */
static inline const Expr *tree_unwrapped(const Expr *expr)
{
    for (expr = expr_unparenthesized(expr); expr->kind == EXPR_TEMPLATE && expr->template.unwrap;)
        expr = expr_unparenthesized(expr->template.parts[0]->interpolation.value);
    return expr;
}

static inline void tree_put_body(GString *out, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        g_autoptr(GString) value = g_string_new(NULL);
        tree_put_expr(value, tree_unwrapped(body->attributes[i].value));
        g_string_append_printf(out, "%.*s=%s;", STR_ARG(body->attributes[i].name.text), value->str);
    }
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        str_append(out, block->type.text);
        for (size_t j = 0; j < block->label_count; j++)
            g_string_append_printf(out, " \"%.*s\"", STR_ARG(block->labels[j].text));
        g_string_append(out, " {");
        tree_put_body(out, &block->body);
        g_string_append_c(out, '}');
    }
}

static inline Str expr_text(Arena *arena, const Expr *expr)
{
    GString *out = g_string_new(NULL);
    tree_put_expr(out, expr);
    return str_take(arena, out);
}

static inline Str body_text(Arena *arena, const Body *body)
{
    GString *out = g_string_new(NULL);
    tree_put_body(out, body);
    return str_take(arena, out);
}

#endif
