/* References as Terraform's JSON has them: each with the attributes and literal keys that follow.
 */
#ifndef HCLRUN_EVAL_TRAVERSAL_H
#define HCLRUN_EVAL_TRAVERSAL_H

#include "eval/reference.h"

/* task.web[0].id, of which task.web is the reference. */
typedef struct {
    Reference reference;
    const Expr *whole;
    const Expr **steps; /* each an attribute or an index, from the reference outwards */
    size_t step_count;
} Traversal;

typedef void TraversalVisitor(void *context, const Traversal *traversal);

/* In source order. What the visitor is shown lives in `arena`. */
void traversals_walk(Arena *arena, const Expr *expr, TraversalVisitor *visit, void *context);

/* The one spelling of a traversal, or of one of its steps with all before it. */
Str traversal_text(Arena *arena, const Expr *expr);

/* The same for a reference that is never evaluated, also in Terraform 0.11's quotes. */
Str traversal_keyword(Arena *arena, const Expr *expr);

#endif
