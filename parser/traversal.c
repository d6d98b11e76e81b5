/* Turns a flat list of steps into nested nodes, giving each splat its reach. */
#include "parser/build.h"

struct Step {
    StepKind kind;
    const Token *first, *last;
    const Expr *key;
    Step *next;
};

Step *build_step(Parser *parser, StepKind kind, const Token *first, const Expr *key,
                 const Token *last)
{
    if (kind == STEP_DOTTED_INDEX) {
        if (str_find(token_text(parser->tokens, last), STR(".")) != STR_NOT_FOUND)
            report(parser, last, range_span(parser, first, last), "Invalid index",
                   "Two dotted indexes in a row read as one number. Write [0][1] instead.");
        key = build_number(parser, last);
    }
    Step *step = ARENA_NEW(parser->scratch, Step);
    *step = (Step){kind, first, last, key};
    return step;
}

StepList add_step(StepList list, Step *step)
{
    if (list.last)
        list.last->next = step;
    return (StepList){list.first ? list.first : step, step};
}

static const Expr *apply_access(Parser *parser, const Expr *object, const Step *step)
{
    Span span = span_join(object->span, token_span(parser->tokens, step->last));
    Expr *expr = node_new(parser, step->key ? EXPR_INDEX : EXPR_ATTRIBUTE, span);
    if (step->key) {
        expr->index.collection = object;
        expr->index.key = step->key;
        expr->index.dotted = step->kind == STEP_DOTTED_INDEX;
    } else {
        expr->attribute.object = object;
        expr->attribute.name = name_of(parser, step->last);
    }
    return node_finish(parser, expr);
}

static const Expr *apply_steps(Parser *parser, const Expr *expr, const Step *step);

/* `[*]` takes all the steps after it, and `.*` only the dotted ones. Moves `*steps` past them. */
static const Expr *apply_splat(Parser *parser, const Expr *source, const Step **steps)
{
    const Step *star = *steps;
    const Step *step = star->next;
    const Expr *item =
        node_new(parser, EXPR_SPLAT_ITEM, range_span(parser, star->first, star->last));
    const Expr *each = item;
    if (star->kind == STEP_SPLAT) {
        each = apply_steps(parser, each, step);
        step = NULL;
    }
    for (; step && (step->kind == STEP_ATTRIBUTE || step->kind == STEP_DOTTED_INDEX);
         step = step->next)
        each = apply_access(parser, each, step);
    if (step && step->kind == STEP_DOTTED_SPLAT)
        report(parser, step->first, range_span(parser, step->first, step->last), "Nested splat",
               "One .* cannot follow another. Write [*] for both.");
    *steps = step;

    Expr *expr = node_new(parser, EXPR_SPLAT, span_join(source->span, each->span));
    expr->splat.source = source;
    expr->splat.each = each;
    expr->splat.item = item;
    expr->splat.dotted = star->kind == STEP_DOTTED_SPLAT;
    return node_finish(parser, expr);
}

static const Expr *apply_steps(Parser *parser, const Expr *expr, const Step *step)
{
    while (step) {
        if (step->kind == STEP_SPLAT || step->kind == STEP_DOTTED_SPLAT) {
            expr = apply_splat(parser, expr, &step);
        } else {
            expr = apply_access(parser, expr, step);
            step = step->next;
        }
    }
    return expr;
}

const Expr *build_traversal(Parser *parser, const Expr *root, StepList steps)
{
    /* Splats recurse before any node can be measured. */
    size_t count = 0;
    for (const Step *step = steps.first; step; step = step->next) {
        if (++count > MAX_TREE_HEIGHT) {
            report_too_tall(parser, range_span(parser, step->first, step->last));
            return node_new(parser, EXPR_ERROR, root->span);
        }
    }
    return apply_steps(parser, root, steps.first);
}
