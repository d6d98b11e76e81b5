#include "eval/traversal.h"

#include "eval/eval.h"
#include "value/print.h"

typedef struct {
    Arena *arena;
    TraversalVisitor *visit;
    void *context;
    const Binding *bound;
} Walk;

static bool is_step(const Expr *expr)
{
    return expr->kind == EXPR_ATTRIBUTE ||
           (expr->kind == EXPR_INDEX && expr->index.key->kind == EXPR_LITERAL);
}

static bool visit_whole(const Walk *walk, const Expr *expr)
{
    Traversal traversal = {.whole = expr};
    const Expr *part = expr;
    for (; !reference_of(part, walk->bound, &traversal.reference); part = expr_base(part)) {
        if (!is_step(part))
            return false;
        traversal.step_count++;
    }
    traversal.steps = ARENA_ARRAY(walk->arena, const Expr *, traversal.step_count);
    part = expr;
    for (size_t i = traversal.step_count; i-- > 0; part = expr_base(part))
        traversal.steps[i] = part;
    walk->visit(walk->context, &traversal);
    return true;
}

static void walk_expr(void *context, const Expr *expr)
{
    const Walk *walk = context;
    if (!expr || visit_whole(walk, expr))
        return;
    if (expr->kind != EXPR_FOR && expr->kind != EXPR_TEMPLATE_FOR) {
        expr_each_child(expr, walk_expr, context);
        return;
    }
    const Loop *loop = expr->loop;
    Binding key = {walk->bound, loop->key_name.text}, value = {&key, loop->value_name.text};
    Walk inside = *walk;
    inside.bound = &value;
    walk_expr(context, loop->collection);
    walk_expr(&inside, loop->key);
    walk_expr(&inside, loop->value);
    walk_expr(&inside, loop->condition);
}

void traversals_walk(Arena *arena, const Expr *expr, TraversalVisitor *visit, void *context)
{
    walk_expr(&(Walk){arena, visit, context}, expr);
}

static void append_traversal(GString *out, const Expr *expr)
{
    if (expr->kind == EXPR_NAME) {
        str_append(out, expr->name);
        return;
    }
    append_traversal(out, expr_base(expr));
    if (expr->kind == EXPR_ATTRIBUTE) {
        str_append(g_string_append_c(out, '.'), expr->attribute.name.text);
    } else {
        value_print(g_string_append_c(out, '['), expr->index.key->literal, 0);
        g_string_append_c(out, ']');
    }
}

Str traversal_text(Arena *arena, const Expr *expr)
{
    GString *out = g_string_new(NULL);
    append_traversal(out, expr);
    return str_take(arena, out);
}

Str traversal_keyword(Arena *arena, const Expr *expr)
{
    Str text = span_text(expr->span);
    const Expr *root = expr;
    while (root->kind == EXPR_ATTRIBUTE ||
           (root->kind == EXPR_INDEX && root->index.key->kind == EXPR_LITERAL))
        root = expr_base(root);
    if (root->kind == EXPR_NAME)
        return traversal_text(arena, expr);
    expr_is_string(expr, &text);
    return text;
}
