#include "parser/calls.h"

bool expr_calls(const Expr *expr, const char *function)
{
    if (!expr || expr->kind != EXPR_CALL)
        return false;
    Str name = expr->call.name.text;
    Str prefix = STR("core::");
    return str_is(str_from(name, str_starts_with(name, prefix) ? prefix.len : 0), function);
}
