/* Recognises the call of a built-in function, which may be written with core:: before it. */
#ifndef HCLRUN_PARSER_CALLS_H
#define HCLRUN_PARSER_CALLS_H

#include "parser/tree.h"

/* Whether `expr`, which may be NULL, is such a call; and whether it has one at any depth. */
bool expr_calls(const Expr *expr, const char *function);
bool expr_holds_call(const Expr *expr, const char *function);

/* Whether `test` is true of `expr`, which may be NULL, or of any part of it. */
typedef bool ExprTest(const void *context, const Expr *expr);
bool expr_holds(const Expr *expr, ExprTest *test, const void *context);

#endif
