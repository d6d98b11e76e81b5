/* Arguments that are read while loading, before any name has a value. */
#include "base/suggest.h"
#include "config/load/loader.h"
#include "config/warnings.h"
#include "eval/eval.h"
#include "parser/parse.h"

const Value *constant_argument(Loader *loader, const Body *body, const char *name, const Type *type)
{
    const Attribute *attribute = body_attribute(body, name);
    if (!attribute)
        return NULL;
    char what[64];
    g_snprintf(what, sizeof what, "the argument \"%s\"", name);
    const Value *value =
        eval_as(&(Evaluator){loader->arena, loader->diags}, attribute->value, type, what);
    return value_is_present(value) ? value : NULL;
}

bool constant_bool(Loader *loader, const Body *body, const char *name, bool fallback)
{
    const Value *value = constant_argument(loader, body, name, &type_bool);
    return value ? value->boolean : fallback;
}

Str constant_text(Loader *loader, const Body *body, const char *name)
{
    const Value *value = constant_argument(loader, body, name, &type_string);
    return value ? value_text(value) : STR("");
}

const Expr *constant_unquote(Loader *loader, const Expr *expr)
{
    Str text;
    if (!expr_is_string(expr, &text) || !str_starts_with(span_text(expr->span), STR("\"")))
        return expr;

    Diags dropped = {0};
    const Expr *inner = parse_json_expression(loader->arena, expr->span, text, &dropped);
    bool parsed = dropped.error_count == 0;
    diags_clear(&dropped);
    if (!parsed)
        return expr;

    Diag *diag = diag_warning(loader->diags, expr->span, "Needless quotes");
    diag_detail(diag, "Keywords and references stood in quotes up to Terraform 0.11.");
    diag_hint(diag, "Write %.*s with no quotes.", STR_ARG(text));
    diag_fix(diag, expr->span, text);
    return inner;
}

bool constant_choice(Loader *loader, const Body *body, const char *name, const char *usual,
                     const char *other)
{
    const Attribute *attribute = body_attribute(body, name);
    if (!attribute || attribute->value->kind == EXPR_ERROR)
        return false;

    const Expr *expr = attribute->value;
    Str word = expr->kind == EXPR_NAME ? expr->name : STR("");
    expr_is_string(expr, &word);
    if (str_is(word, usual) || str_is(word, other)) {
        constant_unquote(loader, expr);
        return str_is(word, other);
    }

    Diag *diag = diag_error(loader->diags, expr->span, "Invalid \"%s\" keyword", name);
    diag_detail(diag, "It must be %s or %s, written out and with no quotes.", usual, other);
    Suggestion suggestion = suggest_for(word);
    suggest_offer(&suggestion, str_of(usual));
    suggest_offer(&suggestion, str_of(other));
    suggest_hint(&suggestion, diag, expr->span);
    return false;
}

const Expr *const *constant_list(Loader *loader, const Body *body, const char *name, size_t *count)
{
    const Attribute *attribute = body_attribute(body, name);
    *count = 0;
    if (!attribute || attribute->value->kind == EXPR_ERROR)
        return NULL;

    const Expr *expr = attribute->value;
    if (expr->kind == EXPR_TUPLE) {
        *count = expr->tuple.count;
        return expr->tuple.items;
    }
    Diag *diag = diag_error(loader->diags, expr->span, "Invalid %s argument", name);
    diag_detail(diag, "It is read before anything is evaluated, so it must be a list that is "
                      "written out in brackets.");
    if (constant_path(loader->arena, expr, &(AttributePath){0})) {
        Str listed = str_printf(loader->arena, "[%.*s]", STR_ARG(span_text(expr->span)));
        diag_hint(diag, "Write %s = %s", name, listed.ptr);
        diag_fix(diag, expr->span, listed);
    }
    return NULL;
}

const Expr *constant_path(Arena *arena, const Expr *expr, AttributePath *path)
{
    const Expr *root = NULL;
    const Value *step = NULL;
    if (expr->kind == EXPR_NAME)
        return expr;
    if (expr->kind == EXPR_ATTRIBUTE) {
        root = constant_path(arena, expr->attribute.object, path);
        step = value_string(arena, expr->attribute.name.text);
    } else if (expr->kind == EXPR_INDEX && expr->index.key->kind == EXPR_LITERAL) {
        root = constant_path(arena, expr->index.collection, path);
        step = expr->index.key->literal;
    }
    if (!root || (step->type->kind != TYPE_STRING && step->type->kind != TYPE_NUMBER))
        return NULL;
    ARENA_APPEND(arena, path->steps, path->count, step);
    return root;
}

/* Terraform 0.11 had three types, and its lists and maps held anything. NULL for any other. */
static const Type *old_type(Str word)
{
    if (str_is(word, "list"))
        return &type_dynamic_list;
    if (str_is(word, "map"))
        return &type_dynamic_map;
    return str_is(word, "string") ? &type_string : NULL;
}

/* Looks at each optional(TYPE, DEFAULT) in a constraint that is known to be valid. */
static void check_optional_defaults(void *context, const Expr *expr)
{
    Loader *loader = context;
    if (expr->kind == EXPR_CALL && expr->call.count == 2) {
        Evaluator ev = {loader->arena, loader->diags, .lint = true};
        const Type *type = eval_type(&ev, expr->call.arguments[0]);
        const Expr *fallback = expr->call.arguments[1];
        if (type)
            warn_dropped_attributes(eval_expr(&ev, fallback), fallback, type, loader->diags);
    }
    expr_each_child(expr, check_optional_defaults, loader);
}

const Type *constant_type(Loader *loader, const Expr *expr)
{
    Str word = expr->kind == EXPR_NAME ? expr->name : STR("");
    bool quoted = expr_is_string(expr, &word);
    const Type *type = old_type(word);
    if (type && quoted) {
        Str modern = type_syntax(loader->arena, type);
        Diag *diag = diag_warning(loader->diags, expr->span, "Quoted type");
        diag_detail(diag, "Types stood in quotes up to Terraform 0.11.");
        diag_hint(diag, "Write type = %.*s", STR_ARG(modern));
        diag_fix(diag, expr->span, modern);
    }
    if (!type)
        type = eval_type(&(Evaluator){loader->arena, loader->diags}, expr);
    if (!type)
        return &type_dynamic;
    check_optional_defaults(loader, expr);
    return type;
}
