/* Expressions as text, for messages that show what to write. */
#ifndef HCLRUN_EVAL_REWRITE_H
#define HCLRUN_EVAL_REWRITE_H

#include "parser/tree.h"

/* The source of `expr` on one line, shortened if it is long. */
const char *expr_quote(Arena *arena, const Expr *expr);
const char *text_quote(Arena *arena, Str source);

/* Whether `expr` starts at a splat's item, as [*].a does. It then cannot be quoted by itself. */
bool expr_is_within_splat(const Expr *expr);

/* A name for the items of `collection` that hides none which `around` uses: `desk` for task.desk.
 */
Str rewrite_item_name(const Expr *collection, const Expr *around);

/* `around`, applied to each item of its part `sequence`: upper(a.b[*].id) gives
 * [for b in a.b : upper(b.id)]. With a splat for both, it is the for expression that it stands for.
 */
Str rewrite_as_for(Arena *arena, const Expr *around, const Expr *sequence);

#endif
