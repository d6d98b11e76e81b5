/* Builds expressions, but for traversals and templates. */
#include "parser/build.h"

#include "base/unicode.h"
#include "value/number.h"

Expr *node_new(Parser *parser, ExprKind kind, Span span)
{
    Expr *expr = expr_new(parser->arena, kind, span);
    expr->in_prov = parser->tokens->prov;
    return expr;
}

static void grow_above(void *parent, const Expr *child)
{
    Expr *expr = parent;
    if (child->height >= expr->height)
        expr->height = (uint16_t)(child->height + 1);
}

const Expr *node_finish(Parser *parser, Expr *expr)
{
    expr_each_child(expr, grow_above, expr);
    if (expr->height <= MAX_TREE_HEIGHT)
        return expr;
    report_too_tall(parser, expr->span);
    return node_new(parser, EXPR_ERROR, expr->span);
}

/* Names are compared with strings, which are in NFC. */
Name name_of(Parser *parser, const Token *token)
{
    return (Name){unicode_nfc(parser->arena, token_text(parser->tokens, token)),
                  token_span(parser->tokens, token)};
}

static const Expr *literal(Parser *parser, const Value *value, Span span)
{
    Expr *expr = node_new(parser, EXPR_LITERAL, span);
    expr->literal = value;
    return expr;
}

const Expr *build_number(Parser *parser, const Token *token)
{
    Span span = token_span(parser->tokens, token);
    Str text = token_text(parser->tokens, token);
    const Value *number = number_parse(parser->arena, text);
    if (number)
        return literal(parser, number, span);

    size_t dot = str_find(text, STR("."));
    bool is_dotted =
        dot != STR_NOT_FOUND && str_find(str_from(text, dot + 1), STR(".")) != STR_NOT_FOUND;
    report(parser, token, span, "Invalid number",
           is_dotted ? "A number has at most one point. Put a version or an address in quotes."
                     : "This number is malformed, or its exponent is out of range.");
    return node_new(parser, EXPR_ERROR, span);
}

const Expr *build_name(Parser *parser, const Token *token)
{
    Name name = name_of(parser, token);
    if (str_equal(name.text, STR("true")) || str_equal(name.text, STR("false")))
        return literal(parser, value_bool(name.text.ptr[0] == 't'), name.span);
    if (str_equal(name.text, STR("null")))
        return literal(parser, value_null(parser->arena, &type_dynamic), name.span);

    Expr *expr = node_new(parser, EXPR_NAME, name.span);
    expr->name = name.text;
    expr->in_angle = token->in_angle;
    return expr;
}

const Expr *build_unary(Parser *parser, Operator op, const Token *sign, const Expr *operand)
{
    Span span = span_join(token_span(parser->tokens, sign), operand->span);
    Expr *expr = node_new(parser, EXPR_UNARY, span);
    expr->unary.op = op;
    expr->unary.operand = operand;
    return node_finish(parser, expr);
}

const Expr *build_binary(Parser *parser, Operator op, const Expr *left, const Expr *right)
{
    Expr *expr = node_new(parser, EXPR_BINARY, span_join(left->span, right->span));
    expr->binary.op = op;
    expr->binary.left = left;
    expr->binary.right = right;
    return node_finish(parser, expr);
}

const Expr *build_conditional(Parser *parser, const Expr *condition, const Expr *then,
                              const Expr *otherwise)
{
    Expr *expr = node_new(parser, EXPR_CONDITIONAL, span_join(condition->span, otherwise->span));
    expr->conditional.condition = condition;
    expr->conditional.then = then;
    expr->conditional.otherwise = otherwise;
    return node_finish(parser, expr);
}

const Expr *build_parens(Parser *parser, const Token *open, const Expr *inner, const Token *close)
{
    Expr *expr = node_new(parser, EXPR_PARENS, range_span(parser, open, close));
    expr->inner = inner;
    return node_finish(parser, expr);
}

/* Spaces may stand around a `::`, and are no part of the name. */
static Name function_name(Parser *parser, TokenRange range)
{
    if (range.first == range.last)
        return name_of(parser, range.first);
    GString *text = g_string_new(NULL);
    for (const Token *token = range.first; token <= range.last; token++)
        str_append(text, token_text(parser->tokens, token));
    return (Name){str_take(parser->arena, text), range_span(parser, range.first, range.last)};
}

const Expr *build_call(Parser *parser, TokenRange name, ExprList arguments, bool expand,
                       const Token *close)
{
    Expr *expr = node_new(parser, EXPR_CALL, range_span(parser, name.first, close));
    expr->in_angle = name.first->in_angle;
    expr->call.name = function_name(parser, name);
    expr->call.arguments = arguments.items;
    expr->call.count = (uint32_t)arguments.count;
    expr->call.expand = expand;
    return node_finish(parser, expr);
}

/* The grammar could read [for] and {for = 1}, but Terraform does not. */
static void refuse_leading_for(Parser *parser, const Token *open)
{
    if (open[1].kind == TOKEN_FOR)
        report(parser, open, token_span(parser->tokens, open + 1), "Incomplete for expression",
               "In first place, \"for\" starts a for expression. To use it as a key or a name, put "
               "it in quotes or parentheses.");
}

const Expr *build_tuple(Parser *parser, const Token *open, ExprList items, const Token *close)
{
    refuse_leading_for(parser, open);
    Expr *expr = node_new(parser, EXPR_TUPLE, range_span(parser, open, close));
    expr->tuple.items = items.items;
    expr->tuple.count = items.count;
    return node_finish(parser, expr);
}

const Expr *build_object(Parser *parser, const Token *open, ItemList items, const Token *close)
{
    refuse_leading_for(parser, open);
    Expr *expr = node_new(parser, EXPR_OBJECT, range_span(parser, open, close));
    expr->object.items = items.items;
    expr->object.count = items.count;
    return node_finish(parser, expr);
}

Loop *build_loop(Parser *parser, const Token *key, const Token *value, const Expr *collection)
{
    Loop *loop = ARENA_NEW(parser->arena, Loop);
    if (key)
        loop->key_name = name_of(parser, key);
    loop->value_name = name_of(parser, value);
    loop->collection = collection;
    return loop;
}

const Expr *build_for(Parser *parser, const Token *open, Loop *loop, const Expr *key,
                      const Expr *value, bool grouped, const Expr *condition, const Token *close)
{
    loop->key = key;
    loop->value = value;
    loop->grouped = grouped;
    loop->condition = condition;
    Expr *expr = node_new(parser, EXPR_FOR, range_span(parser, open, close));
    expr->loop = loop;
    return node_finish(parser, expr);
}

ExprList add_expr(Parser *parser, ExprList list, const Expr *expr)
{
    ARENA_APPEND(parser->arena, list.items, list.count, expr);
    return list;
}

/* The word that `key` was written as, if it is one. */
static Str key_word(const Expr *key)
{
    if (key->kind == EXPR_NAME)
        return key->name;
    if (key->kind == EXPR_LITERAL && value_is_null(key->literal))
        return STR("null");
    if (key->kind == EXPR_LITERAL && key->literal->type->kind == TYPE_BOOL)
        return key->literal->boolean ? STR("true") : STR("false");
    return STR("");
}

ItemList add_item(Parser *parser, ItemList list, const Expr *key, const Expr *value)
{
    Str word = key_word(key);
    if (word.len)
        key = literal(parser, value_string(parser->arena, word), key->span);
    ObjectItem item = {key, value, word.len > 0};
    ARENA_APPEND(parser->arena, list.items, list.count, item);
    return list;
}
