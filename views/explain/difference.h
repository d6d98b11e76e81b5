/* How two values differ: the operands of ==, and a value before and after a conversion. */
#ifndef HCLRUN_VIEWS_EXPLAIN_DIFFERENCE_H
#define HCLRUN_VIEWS_EXPLAIN_DIFFERENCE_H

#include "views/explain/explanation.h"

/* NULL if they are equal, hold secrets or unknowns, or show at a glance why they are not. */
const char *why_unequal(const Explanation *explanation, const Value *left, const Value *right);

/* "list(string)", cut to fit in a line. */
const char *type_text(Arena *arena, const Value *value);

Rule conversion_rule(const Value *from, const Value *to);

/* "converted from a string" */
const char *conversion_note(Arena *arena, const Value *from, const Value *to);

/* Adds an item like `model` for each part that a conversion has changed, filled in or dropped.
 * `name` is that of the whole, or NULL. */
void add_converted_parts(Explanation *explanation, ExplanationItem model, const char *name,
                         const Value *from, const Value *to);

#endif
