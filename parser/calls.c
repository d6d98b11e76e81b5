#include "parser/calls.h"

bool expr_calls(const Expr *expr, const char *function)
{
    if (!expr || expr->kind != EXPR_CALL)
        return false;
    Str name = expr->call.name.text;
    Str prefix = STR("core::");
    return str_is(str_from(name, str_starts_with(name, prefix) ? prefix.len : 0), function);
}

typedef struct {
    ExprTest *test;
    const void *context;
    bool found;
} Search;

static void search_within(void *context, const Expr *expr)
{
    Search *search = context;
    search->found = search->found || search->test(search->context, expr);
    if (!search->found)
        expr_each_child(expr, search_within, search);
}

bool expr_holds(const Expr *expr, ExprTest *test, const void *context)
{
    Search search = {.test = test, .context = context};
    if (expr)
        search_within(&search, expr);
    return search.found;
}

static bool is_call_of(const void *function, const Expr *expr)
{
    return expr_calls(expr, function);
}

bool expr_holds_call(const Expr *expr, const char *function)
{
    return expr_holds(expr, is_call_of, function);
}
