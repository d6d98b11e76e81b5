/* An explanation, of an expression or of an address, as a list of items to show in turn. Its text
 * holds nothing sensitive, so a view needs no care of its own. */
#ifndef HCLRUN_VIEWS_EXPLAIN_EXPLANATION_H
#define HCLRUN_VIEWS_EXPLAIN_EXPLANATION_H

#include "base/json.h"
#include "config/reachable.h"
#include "engine/module_tree.h"
#include "plan/plan.h"
#include "views/explain/rule.h"

typedef enum {
    /* Of an expression. */
    ITEM_VALUE,
    ITEM_FAILURE,
    ITEM_CONVERSION,
    ITEM_UNIFICATION,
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
    Rule rule;
} ExplanationItem;

/* Fill in the first group, of which only `arena` and `config` are needed. */
typedef struct {
    Arena *arena;
    const char *subject;
    const Config *config;
    ModuleInstance *root; /* evaluated; with it, declarations are stepped into */
    const Span *given_at; /* as in InputOptions; with both, variables tell their source */
    const Value *const *as_given;
    bool all; /* every level, round and instance */

    ExplanationItem *items;
    size_t count;
    Need *roots; /* the declarations that the subject is, or refers to */
    size_t root_count;
    const char *result; /* an expression's value as the console prints it, or NULL */

    /* For this folder alone. */
    GHashTable *visited; /* the names of the declarations that have been explained */
    NeedSearch search;
    bool lacks_only_inputs; /* so what is unknown does not wait for an apply */
    bool has_deeper_levels;
    bool is_cut_short;
} Explanation;

/* Returns the copy, which is good until the next is added. */
ExplanationItem *explanation_add(Explanation *explanation, ExplanationItem item);

/* Adds a remark if steps or levels have been left out. */
void explanation_remark_on_omissions(Explanation *explanation);

/* A value on one line; and as the console prints it, unless it is large. */
const char *explanation_brief(const Explanation *explanation, const Value *value);
const char *explanation_result_text(const Explanation *explanation, const Value *value);

/* Follows `needs` as far as the resources. The result is good until the next search. */
NeedSearch *explanation_search(Explanation *explanation, const Need *needs, size_t count);

/* "main.prov:12" */
const char *place_text(Arena *arena, Span span);

/* Evaluates `expr`, which stands in the root module. After an error, which goes to `ev->diags`,
 * there is no result. */
void explain_expression(Explanation *explanation, Evaluator *ev, const Expr *expr);

/* Says why each instance that `pattern` covers is in the plan. Reports it if there is none. */
void explain_address(Explanation *explanation, const Plan *plan, const State *state,
                     const Address *pattern, Diags *diags);

void explanation_text(GString *out, const Explanation *explanation, bool color);

/* An object with the items and `diags`. `for_page` adds what the HTML page draws. */
void explanation_json(JsonWriter *json, const Explanation *explanation, const Diags *diags,
                      bool for_page);

/* The field "graph" of that object: the declarations, or of many, those that the subject needs. */
void explanation_graph_json(JsonWriter *json, const Explanation *explanation);

void explanation_html(GString *out, const Explanation *explanation, const Diags *diags);

#endif
