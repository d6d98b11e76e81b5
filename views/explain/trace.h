/* What happens in one evaluation, as events that have no text yet. Most of a long loop's are left
 * out, and so never need any. */
#ifndef HCLRUN_VIEWS_EXPLAIN_TRACE_H
#define HCLRUN_VIEWS_EXPLAIN_TRACE_H

#include "config/config.h"
#include "eval/eval.h"

/* A declaration that an expression names, with as much of an instance's key and attribute as it
 * goes on to give: module.web["a"].url. */
typedef struct {
    const Decl *decl; /* or NULL */
    const Value *key;
    Str attribute;
} Referent;

typedef enum {
    TRACED_VALUE,
    TRACED_FAILURE,
    TRACED_CONVERSION,
    TRACED_UNIFICATION,
    TRACED_SPLAT,
    TRACED_ROUND,
    TRACED_OMITTED_ROUNDS,
    TRACED_OMITTED_CONVERSIONS,
} TraceKind;

typedef struct {
    TraceKind kind;
    unsigned depth; /* the rounds that it is inside */
    const Expr *expr;
    const Value *value; /* for a splat its source, and for a round its item */
    /* The values of the first two parts of `expr`, but for these: a conditional's two results, what
     * was converted, and a round's key. */
    const Value *parts[2];
    Referent referent;
    bool is_hidden;
    union {
        struct {
            bool is_passed_over; /* the result that a conditional did not choose */
            bool met_unknown;    /* in a part of `expr` */
            bool met_sensitive;
        };
        struct {
            const Binding *bindings;
            const Expr *dropped_by; /* or NULL if the failure counts */
            bool is_fatal;
        };
        bool is_of_part; /* a conversion inside a call, whose `expr` is that call */
        struct {
            size_t number;
            size_t position;    /* among the rounds that passed the filter */
            const Value *yield; /* NULL if it did not pass */
            const Value *yield_key;
        } round;
        struct {
            size_t count; /* 0 if even that is a secret */
            size_t rejected;
        } omitted;
    };
} TraceEvent;

typedef struct {
    const Value *result;
    const TraceEvent *events; /* after a failure that counts, the last is that failure */
    size_t count;
    bool is_cut_short;
} Trace;

typedef struct {
    const Module *module; /* whose names the expression sees */
    bool all;             /* leave out no round */
    size_t most_events;   /* but for a last failure */
} TraceOptions;

/* The trace lives in `ev->arena`. */
Trace trace_expression(const Evaluator *ev, const Expr *expr, const TraceOptions *options);

/* As names_find, and `output.NAME` is an output of the root module. */
const Decl *decl_referred_to(const Module *module, const Reference *reference);

/* Whether it is a literal, or a tuple or object of such. */
bool expr_is_written_out(const Expr *expr);

#endif
