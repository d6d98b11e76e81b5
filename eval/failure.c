/* Reporting a failure, with the values that led to it. */
#include "eval/run.h"

#include "eval/rewrite.h"
#include "value/print.h"

#include <stdarg.h>

enum {
    MAX_VALUES_SHOWN = 8
};

typedef struct {
    Run *run;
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

/* The value of a path, or NULL if it has none. It leaves no trace on the run. */
static const Value *peek(const Run *run, const Expr *path)
{
    Diags ignored = {0};
    Evaluator ev = {run->arena, &ignored, run->ev->host, run->ev->scope, .bindings = run->bindings};
    Run quiet = run_start(&ev);
    quiet.muted = true;
    const Value *value = run_finish(&quiet, run_eval_base(&quiet, path));
    diags_clear(&ignored);
    return value_is_error(value) ? NULL : value;
}

static void add_line(const Shower *shower, const Expr *path, const Value *value)
{
    Arena *arena = shower->run->arena;
    Diag *diag = shower->diag;
    Str line = str_printf(arena, "%s is %s", expr_quote(arena, path),
                          value_describe(arena, run_guard(shower->run, value)).ptr);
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
    run_bind(shower->run, &names[0], loop->key_name.text, &value_error);
    run_bind(shower->run, &names[1], loop->value_name.text, &value_error);
    show(shower, loop->value);
    run_unbind(shower->run, 2);
}

static void show(void *context, const Expr *expr)
{
    Shower *shower = context;
    if (shower->diag->value_count >= MAX_VALUES_SHOWN)
        return;
    const Value *value = is_path(expr) ? peek(shower->run, expr) : NULL;
    if (value)
        add_line(shower, expr, value);
    else if (expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR)
        show_loop(shower, expr->loop);
    else
        expr_each_child(expr, show, shower);
}

void eval_show_values(Evaluator *ev, const Expr *expr, Diag *diag)
{
    Run run = run_start(ev);
    show(&(Shower){&run, diag}, expr);
}

Diag *run_fail(Run *run, Span span, const Expr *involved, const char *summary, const char *detail,
               ...)
{
    run->failures++;
    if (run->muted || run->stopped)
        return NULL;

    va_list args;
    va_start(args, detail);
    g_autofree char *text = g_strdup_vprintf(detail, args);
    va_end(args);

    Diag *diag = diag_error(run->ev->diags, span, "%s", summary);
    diag_detail(diag, "%s", text);
    if (involved)
        show(&(Shower){run, diag}, involved);
    return diag;
}

const Value *run_stop(Run *run, Span span, const char *limit)
{
    if (!run->stopped)
        diag_detail(diag_error(run->ev->diags, span, "Limit exceeded"),
                    "This expression is past a limit: %s.", limit);
    run->stopped = run->broken = true;
    return run_unknown(run);
}

const Value *run_unknown(Run *run)
{
    return value_unknown(run->arena, &type_dynamic);
}

const char *run_phrase(Run *run, const Value *value)
{
    return value_is_null(value) ? "null" : type_phrase(run->arena, value->type);
}
