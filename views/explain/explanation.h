/* An explanation, of an expression or of an address, as a list of items to show in turn. Its text
 * holds nothing sensitive, so a view needs no care of its own. */
#ifndef HCLRUN_VIEWS_EXPLAIN_EXPLANATION_H
#define HCLRUN_VIEWS_EXPLAIN_EXPLANATION_H

#include "base/json.h"
#include "config/reachable.h"
#include "eval/eval.h"
#include "plan/plan.h"

typedef enum {
    /* Of an expression. */
    ITEM_VALUE,
    ITEM_FAILURE,
    ITEM_CONVERSION,
    ITEM_SPLAT,
    ITEM_ROUND,
    /* Of an address. */
    ITEM_INSTANCE,
    ITEM_CAUSE,
    ITEM_WAIT,
    ITEM_REFERENCE,
    /* Of either. */
    ITEM_REMARK,
} ItemKind;

/* Text that does not apply is NULL. */
typedef struct {
    ItemKind kind;
    unsigned depth;   /* of indentation */
    const char *text; /* the code, address or sentence that the item is about */
    const char *value;
    const char *type;
    const char *note;
    Span span;        /* or NO_SPAN */
    Span context;     /* the source around `span` that may be shown with it; NO_SPAN for its line */
    const Decl *decl; /* the node of the graph that it concerns, or NULL */
} ExplanationItem;

typedef struct {
    Arena *arena;
    const char *subject;
    const Config *config;
    ExplanationItem *items;
    size_t count;
    Need *roots; /* the declarations that the subject is, or refers to */
    size_t root_count;
    const char *result; /* an expression's value as the console prints it, or NULL */
} Explanation;

/* Returns the copy, which is good until the next is added. */
ExplanationItem *explanation_add(Explanation *explanation, ExplanationItem item);

/* "main.prov:12" */
const char *place_text(Arena *arena, Span span);

/* Evaluates `expr`, which stands in the root module. Errors go to `ev->diags`. */
void explain_expression(Explanation *explanation, Evaluator *ev, const Expr *expr);

/* Says why each instance that `pattern` covers is in the plan. Reports it if there is none. */
void explain_address(Explanation *explanation, const Plan *plan, const State *state,
                     const Address *pattern, Diags *diags);

void explanation_text(GString *out, const Explanation *explanation, bool color);

/* An object with the items and `diags`. `for_page` adds what the HTML page draws. */
void explanation_json(JsonWriter *json, const Explanation *explanation, const Diags *diags,
                      bool for_page);

void explanation_html(GString *out, const Explanation *explanation, const Diags *diags);

#endif
