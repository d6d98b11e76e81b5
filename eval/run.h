/* One evaluation in progress. For eval/ only.
 *
 * A part that fails is counted and yields an unknown of the type that it would have had, so the
 * rest goes on. That finds independent mistakes, and it matters to values too: the branch that a
 * conditional drops still lends the result its type, errors and all. */
#ifndef HCLRUN_EVAL_RUN_H
#define HCLRUN_EVAL_RUN_H

#include "eval/eval.h"
#include "funcs/function.h"

/* How much a value depends on, from least to most. */
typedef enum {
    VARIES_NEVER,
    VARIES_BY_INSTANCE,
    VARIES_ALWAYS,
} Variation;

/* What the part being evaluated has used so far, which decides whether it is cached. */
typedef struct {
    Variation variation;
    size_t outermost; /* the lowest `depth` at which a binding that it read was made */
    bool sensitive;   /* it met a value for Host.saw_sensitive */
} Reads;

typedef struct {
    Evaluator *ev;
    Arena *arena;
    Observer *observer;
    const Binding *bindings;
    size_t depth;           /* how many of `bindings` this run made */
    const Function *within; /* templatefile or templatestring, while it renders */

    size_t failures;
    bool muted;   /* failures are counted but not reported */
    bool broken;  /* by an error that nothing may hide */
    bool stopped; /* at a limit; nothing more is evaluated */
    bool secret;  /* inside a loop over a sensitive collection, whose items carry no mark */

    size_t steps;
    size_t memory_at_start;
    Reads reads;
    GHashTable *loop_cache; /* the parts that stay the same from round to round */
} Run;

/* eval.c */

Run run_start(Evaluator *ev);

/* Returns `result`, or &value_error if anything failed. */
const Value *run_finish(Run *run, const Value *result);

const Value *run_eval(Run *run, const Expr *expr);

/* The same for what an attribute, index or splat is taken of, which is not itself used. */
const Value *run_eval_base(Run *run, const Expr *expr);

/* Evaluates without reporting or counting failures. `failed` may be NULL. */
const Value *run_attempt(Run *run, const Expr *expr, bool *failed);

/* Evaluates again what run_attempt saw fail, this time to report it. */
void run_report(Run *run, const Expr *expr);

/* value_convert for the value of `expr`, which the observer is told of. */
const Value *run_convert(Run *run, const Expr *expr, const Value *value, const Type *type,
                         Str *why);

/* `binding` must last until run_unbind. */
void run_bind(Run *run, Binding *binding, Str name, const Value *value);
void run_unbind(Run *run, size_t count);

/* `value` as it may be shown. */
const Value *run_guard(const Run *run, const Value *value);

void run_saw(Run *run, const Value *value);

/* cache.c */

typedef const Value *Evaluation(Run *run, const Expr *expr);
const Value *run_cached(Run *run, const Expr *expr, Evaluation *evaluate);
void run_varies(Run *run, Variation variation);

/* failure.c */

/* Counts a failure, and reports it with the values that `involved` (or NULL) refers to. Returns the
 * entry for a hint to be added, or NULL while muted. */
Diag *run_fail(Run *run, Span span, const Expr *involved, const char *summary, const char *detail,
               ...) G_GNUC_PRINTF(5, 6);

/* Stops the run. `limit` is a phrase such as those of value/limits.h. */
const Value *run_stop(Run *run, Span span, const char *limit);

/* What stands in for a value of any type after a failure. */
const Value *run_unknown(Run *run);

/* For sentences: `null`, `a number`, `a list of string`. */
const char *run_phrase(Run *run, const Value *value);

/* advice.c: what to write instead. Each takes a NULL `diag` too. */

void advise_conversion(Run *run, Diag *diag, const Expr *expr, const Value *value,
                       const Type *type);

/* For an attribute or key `name` that `base`, the value before the step `expr`, does not have. */
void advise_missing(Run *run, Diag *diag, const Expr *expr, const Value *base, Str name);
void advise_attribute(Run *run, Diag *diag, const Expr *expr, const Value *base);

/* The kinds of expression, each in the file that its name suggests. */

Evaluation eval_attribute, eval_index, eval_splat;
Evaluation eval_unary, eval_binary, eval_conditional;
Evaluation eval_tuple, eval_object, eval_for;
Evaluation eval_template, eval_interpolation, eval_template_for;
Evaluation eval_call;

/* The rounds of a loop or splat over a present collection. Once a round has failed, the later ones
 * are muted, since they would repeat the mistake. */
typedef struct {
    Run *run;
    const Expr *expr;
    const Value *collection;
    size_t failures;
    bool muted;
    bool secret;
} Rounds;

Rounds rounds_start(Run *run, const Expr *expr, const Value *collection);
bool rounds_next(Rounds *rounds, size_t index); /* whether there is a round `index` */
bool rounds_finish(Rounds *rounds);             /* whether all went well */

/* `value` as a bool, which may be unknown. NULL after a failure. */
const Value *condition_value(Run *run, const Expr *expr, const Value *value);

/* `value` as a key of an object. NULL if it is unknown, or after a failure. */
const Value *object_key(Run *run, const Expr *expr, const Value *value);

/* The strings `pieces`, some perhaps unknown, as one. */
const Value *template_join(Run *run, Span span, const Value *const *pieces, size_t count);

/* The body of templatefile and templatestring. Its context is a Rendering. */
typedef struct {
    Run *run;
    const Expr *call;
} Rendering;
FunctionBody render_template;

void report_unknown_function(Run *run, const Expr *expr);
void report_call_failure(Run *run, const Expr *expr, const Call *call);

/* NULL after a failure. */
const Type *run_type(Run *run, const Expr *expr);

void lint_comparison(Run *run, const Expr *expr, const Value *left, const Value *right);
void lint_repeated_keys(Run *run, const Expr *expr, const Entry *entries);

#endif
