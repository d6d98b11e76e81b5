/* Recognises the call of a built-in function, which may be written with core:: before it. */
#ifndef HCLRUN_PARSER_CALLS_H
#define HCLRUN_PARSER_CALLS_H

#include "parser/tree.h"

/* `expr` may be NULL. */
bool expr_calls(const Expr *expr, const char *function);

#endif
