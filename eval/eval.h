/* The one evaluator, which validate, plan, apply, console, explain and the editor all use. */
#ifndef HCLRUN_EVAL_EVAL_H
#define HCLRUN_EVAL_EVAL_H

#include "base/diag.h"
#include "eval/reference.h"
#include "funcs/host.h"
#include "parser/tree.h"
#include "value/value.h"

typedef struct Evaluator Evaluator;

/* Gives meaning to the names that an expression does not bind itself. */
typedef struct Scope Scope;
struct Scope {
    /* Returns the value, or reports to `ev->diags` and returns &value_error. */
    const Value *(*resolve)(Scope *scope, Evaluator *ev, const Reference *reference);
    /* Optional: values by `const Expr *`, which those expressions yield without being evaluated.
     * Not for use with an EvalCache. */
    GHashTable *substitutes;
    /* Optional: the function provider::NAME::FUNCTION, or NULL. `*has_provider` says whether its
     * provider is installed. */
    const struct Function *(*find_function)(Scope *scope, Evaluator *ev, Name name,
                                            bool *has_provider);
};

/* Watches an evaluation. Any callback may be NULL. Whatever comes of a sensitive collection's items
 * is shown to it as sensitive. */
typedef struct Observer Observer;
struct Observer {
    void (*enter)(Observer *observer, const Expr *expr);
    /* `result` is &value_error after a failure, even one that try or a conditional will drop. */
    void (*leave)(Observer *observer, const Expr *expr, const Value *result);
    /* The value of `expr` was converted to suit its use; or, if `expr` is the call that is being
     * evaluated, a part of an argument was. */
    void (*convert)(Observer *observer, const Expr *expr, const Value *from, const Value *to);
    /* A for expression, a %{for} or a splat starts on an item. */
    void (*round)(Observer *observer, const Expr *expr, const Value *key, const Value *item);
    /* Comes before the `leave` of a failure, with the names that are bound there. Nothing can drop
     * one that `is_fatal`: a limit, or a reference to what has an error. */
    void (*fail)(Observer *observer, const struct Binding *bindings, bool is_fatal);
    /* While set, what is the same in each round is computed once, as it is with no observer, and
     * its parts are not shown again. Without that, a loop may take quadratic time. */
    bool skips_repeats;
};

/* Remembers the subexpressions that are the same for every instance of a block. Good for one
 * module instance in one phase. It and its values live in `arena`. Host.saw_sensitive is shown the
 * secrets in such a part the first time only. */
typedef struct EvalCache EvalCache;
EvalCache *eval_cache_new(Arena *arena);

/* Fill in the first three and whichever others apply; leave the rest zero. */
struct Evaluator {
    Arena *arena; /* for results, which may also point into the tree and the scope's values */
    Diags *diags;
    Host *host;         /* NULL where functions may not be called */
    Scope *scope;       /* NULL where only constants may stand */
    EvalCache *cache;   /* or NULL; not used while an observer watches every part */
    Observer *observer; /* or NULL */
    bool lint;          /* warn of repeated keys, and of comparisons whose types cannot match */

    const struct Binding *bindings; /* innermost first */
};

/* A name bound by a for expression, a template's variables or a dynamic block. */
typedef struct Binding {
    const struct Binding *outer;
    Str name;
    const Value *value;
} Binding;

/* The budgets of one eval_expr, which are far above what real configurations use. Neither try nor
 * can hides the error. */
enum {
    MAX_EVAL_SECONDS = 5, /* of processor time, unless HCLRUN_EXPRESSION_SECONDS says otherwise */
    /* One expression may well hash gigabytes of files, or hundreds of passwords. */
    HASHING_DISCOUNT = 12,
    MAX_EVAL_MEMORY = 1 << 30,
};

/* Each expression may stay within its budget while the values that they leave add up. Once a run
 * holds this much, only small ones are still made. */
#define MAX_RUN_MEMORY ((size_t)2 << 30)

/* Never NULL. A failure adds an error for each mistake, and yields &value_error. */
const Value *eval_expr(Evaluator *ev, const Expr *expr);

/* The same, converted to `type`. `what` names the value in an error: `the argument "port"`. */
const Value *eval_as(Evaluator *ev, const Expr *expr, const Type *type, const char *what);

/* NULL after a failure, which is not reported. `ev->diags` is not used. */
const Value *eval_quietly(const Evaluator *ev, const Expr *expr);

/* A type constraint, such as list(object({ port = optional(number, 22) })). NULL after an error. */
const Type *eval_type(Evaluator *ev, const Expr *expr);

/* Adds to `diag` the values of the references within `expr`. */
void eval_show_values(Evaluator *ev, const Expr *expr, Diag *diag);

#endif
