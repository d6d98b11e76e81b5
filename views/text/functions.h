/* The function reference, from the table that calls use. */
#ifndef HCLRUN_VIEWS_TEXT_FUNCTIONS_H
#define HCLRUN_VIEWS_TEXT_FUNCTIONS_H

#include "funcs/function.h"

#include <stdio.h>

/* A line for each, by topic. */
void functions_view(FILE *out);

/* All of docs/functions.md. */
void functions_markdown_view(FILE *out, Arena *arena);

/* Its signature, summary and example. */
void function_view(FILE *out, Arena *arena, const Function *function);

#endif
