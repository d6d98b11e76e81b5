/* Events as items. */
#ifndef HCLRUN_VIEWS_EXPLAIN_DESCRIBE_H
#define HCLRUN_VIEWS_EXPLAIN_DESCRIBE_H

#include "views/explain/explanation.h"
#include "views/explain/trace.h"

/* Sets the kind, texts and rule of `item`. False if the event has nothing to tell. `ev` is the one
 * that was traced, and `splat` the one whose round the event belongs to, or NULL. */
bool describe_event(Explanation *explanation, const Evaluator *ev, const TraceEvent *event,
                    const Expr *splat, ExplanationItem *item);

#endif
