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
    const char *function;
    bool found;
} CallSearch;

static void find_call(void *context, const Expr *expr)
{
    CallSearch *search = context;
    search->found |= expr_calls(expr, search->function);
    expr_each_child(expr, find_call, search);
}

bool expr_holds_call(const Expr *expr, const char *function)
{
    CallSearch search = {.function = function};
    if (expr)
        find_call(&search, expr);
    return search.found;
}
