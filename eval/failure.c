/* Reporting a failure, with the values that led to it. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/print.h"

#include <stdarg.h>

enum {
    MAX_VALUES_SHOWN = 8
};

typedef struct {
    Pass *pass;
    Diag *diag;
} Shower;

/* Whether `expr` is a name followed by attributes and by indexes that are as simple. */
static bool is_path(const Expr *expr)
{
    if (expr->kind == EXPR_INDEX && expr->index.key->kind != EXPR_LITERAL &&
        !is_path(expr->index.key))
        return false;
    if (expr->kind == EXPR_ATTRIBUTE || expr->kind == EXPR_INDEX)
        return is_path(expr_base(expr));
    return expr->kind == EXPR_NAME;
}

/* The value of a path, or NULL if it has none. It leaves no trace on the pass. */
static const Value *peek(const Pass *pass, const Expr *path)
{
    Diags ignored = {0};
    Evaluator ev = {pass->arena, &ignored, pass->ev->host, pass->ev->scope,
                    .bindings = pass->bindings};
    Pass quiet = pass_start(&ev);
    quiet.muted = true;
    const Value *value = pass_finish(&quiet, pass_eval_base(&quiet, path));
    diags_clear(&ignored);
    return value_is_error(value) ? NULL : value;
}

static void add_line(const Shower *shower, const Expr *path, const Value *value)
{
    Arena *arena = shower->pass->arena;
    Diag *diag = shower->diag;
    Str line = str_printf(arena, "%s is %s", expr_quote(arena, path),
                          value_describe(arena, pass_guard(shower->pass, value)).ptr);
    for (size_t i = 0; i < diag->value_count; i++) {
        if (str_is(line, diag->values[i]))
            return;
    }
    diag_value(diag, "%s", line.ptr);
}

static void show(void *context, const Expr *expr);

/* A loop's own names have no one value, and must not be taken for outer ones. */
static void show_loop(Shower *shower, const Loop *loop)
{
    show(shower, loop->collection);
    Binding names[2];
    pass_bind(shower->pass, &names[0], loop->key_name.text, &value_error);
    pass_bind(shower->pass, &names[1], loop->value_name.text, &value_error);
    show(shower, loop->value);
    pass_unbind(shower->pass, 2);
}

static void show(void *context, const Expr *expr)
{
    Shower *shower = context;
    if (shower->diag->value_count >= MAX_VALUES_SHOWN)
        return;
    const Value *value = is_path(expr) ? peek(shower->pass, expr) : NULL;
    if (value)
        add_line(shower, expr, value);
    else if (expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR)
        show_loop(shower, expr->loop);
    else
        expr_each_child(expr, show, shower);
}

void eval_show_values(Evaluator *ev, const Expr *expr, Diag *diag)
{
    Pass pass = pass_start(ev);
    show(&(Shower){&pass, diag}, expr);
}

Diag *pass_fail(Pass *pass, Span span, const Expr *involved, const char *summary,
                const char *detail, ...)
{
    pass->failures++;
    if (pass->muted || pass->stopped)
        return NULL;

    va_list args;
    va_start(args, detail);
    g_autofree char *text = g_strdup_vprintf(detail, args);
    va_end(args);

    Diag *diag = diag_error(pass->ev->diags, span, "%s", summary);
    diag_detail(diag, "%s", text);
    if (involved)
        show(&(Shower){pass, diag}, involved);
    return diag;
}

const Value *pass_stop(Pass *pass, Span span, const char *limit)
{
    if (!pass->stopped)
        diag_detail(diag_error(pass->ev->diags, span, "Limit exceeded"),
                    "This expression is past a limit: %s.", limit);
    if (!pass->stopped && pass->ev->cache)
        cache_refusal(pass->ev->cache, span, limit);
    pass->stopped = pass->broken = true;
    return pass_unknown(pass);
}

const Value *pass_unknown(Pass *pass)
{
    return value_unknown(pass->arena, &type_dynamic);
}

const char *pass_phrase(Pass *pass, const Value *value)
{
    return value_is_null(value) ? "null" : type_phrase(pass->arena, value->type);
}
