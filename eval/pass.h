/* One evaluation in progress. For eval/ only.
 *
 * A part that fails is counted and yields an unknown of the type that it would have had, so the
 * rest goes on. That finds independent mistakes, and it matters to values too: the branch that a
 * conditional drops still lends the result its type, errors and all. */
#ifndef HCLRUN_EVAL_PASS_H
#define HCLRUN_EVAL_PASS_H

#include "eval/eval.h"
#include "funcs/function.h"

#include <time.h>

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
} Reads;

/* Values by the expression that gave them. Zeroed, it is empty. */
typedef struct {
    GHashTable *table;
    uint64_t filter; /* a bit for each expression in it, which spares most searches */
} Memo;

/* The type that an object with constant keys last had. The rounds of a loop share it, and need not
 * sort the keys again. */
typedef struct {
    const Expr *expr;
    const Type *type;
    const uint32_t *places; /* of each item as written, among the members */
} Shape;

enum {
    SHAPES_REMEMBERED = 4
};

typedef struct {
    Evaluator *ev;
    Arena *arena;
    Observer *observer;
    const Binding *bindings;
    size_t depth;           /* how many of `bindings` this pass made */
    const Function *within; /* templatefile or templatestring, while it renders */

    size_t failures;
    bool muted;      /* failures are counted but not reported */
    bool broken;     /* by an error that nothing may hide */
    bool stopped;    /* at a limit; nothing more is evaluated */
    bool secret;     /* inside a loop over a sensitive collection, whose items carry no mark */
    bool is_watched; /* there is an observer, or the scope has substitutes */

    time_t second; /* in which the time was last counted */
    double cpu;    /* this thread's, in seconds, as of then */
    double spent;
    size_t memory_at_start;
    size_t memory_elsewhere; /* in the run's arena, if that is not `arena` */
    Reads reads;
    Memo loop_cache; /* the parts that stay the same from round to round */
    Shape shapes[SHAPES_REMEMBERED];
    size_t shape_count; /* ever remembered; the oldest gives way */
} Pass;

/* eval.c */

Pass pass_start(Evaluator *ev);

/* Returns `result`, or &value_error if anything failed. */
const Value *pass_finish(Pass *pass, const Value *result);

const Value *pass_eval_step(Pass *pass, const Expr *expr);

static inline const Value *pass_eval(Pass *pass, const Expr *expr)
{
    return expr->kind == EXPR_LITERAL && !pass->observer ? expr->literal
                                                         : pass_eval_step(pass, expr);
}

/* The same for what an attribute, index or splat is taken of, which is not itself used. */
const Value *pass_eval_base(Pass *pass, const Expr *expr);

/* Evaluates without reporting or counting failures. `failed` may be NULL. */
const Value *pass_attempt(Pass *pass, const Expr *expr, bool *failed);

/* Evaluates again what pass_attempt saw fail, this time to report it. */
void pass_report(Pass *pass, const Expr *expr);

const Value *pass_change_type(Pass *pass, const Expr *expr, const Value *value, const Type *type,
                              Str *why);

/* value_convert for the value of `expr`, which the observer is told of. */
static inline const Value *pass_convert(Pass *pass, const Expr *expr, const Value *value,
                                        const Type *type, Str *why)
{
    return value->type == type ? value : pass_change_type(pass, expr, value, type, why);
}

/* `binding` must last until pass_unbind. */
void pass_bind(Pass *pass, Binding *binding, Str name, const Value *value);
void pass_unbind(Pass *pass, size_t count);

/* `value` as it may be shown. */
const Value *pass_guard(const Pass *pass, const Value *value);

void pass_saw_secret(Pass *pass, const Value *value);

/* Tells the host of a value that the evaluation has used, if it is or holds a secret. */
static inline void pass_saw(Pass *pass, const Value *value)
{
    if (pass->secret || value_has_sensitive(value))
        pass_saw_secret(pass, value);
}

/* budget.c */

/* The budget that allocating `more` bytes would pass, as a phrase for pass_stop; or NULL. */
const char *pass_limit_memory(const Pass *pass, size_t more);

/* The processor time at which an evaluation starts. `host` may be NULL. */
double pass_starting_cpu(Host *host);

/* If a second has ended since the last count, adds its processor time, divided by `discount`. */
void pass_count_time(Pass *pass, int discount);

bool pass_has_time_slowly(Pass *pass, const Expr *expr);

/* Asked before each round and each call, which is all that can make an evaluation long. If not, the
 * pass is stopped. Reading the calendar takes a few instructions, unlike the processor's clock. */
static inline bool pass_has_time(Pass *pass, const Expr *expr)
{
    return time(NULL) == pass->second || pass_has_time_slowly(pass, expr);
}

/* cache.c */

typedef const Value *Evaluation(Pass *pass, const Expr *expr);
const Value *pass_cached(Pass *pass, const Expr *expr, Evaluation *evaluate);
void pass_varies(Pass *pass, Variation variation);

/* Reaching a limit may take seconds, so a block's later instances are stopped at the same place
 * without trying. */
void cache_refusal(EvalCache *cache, Span span, const char *limit);
void pass_repeat_refusal(Pass *pass, const Expr *expr);

/* failure.c */

/* Counts a failure, and reports it with the values that `involved` (or NULL) refers to. Returns the
 * entry for a hint to be added, or NULL while muted. */
Diag *pass_fail(Pass *pass, Span span, const Expr *involved, const char *summary,
                const char *detail, ...) G_GNUC_PRINTF(5, 6);

/* Stops the pass. `limit` is a phrase such as those of value/limits.h. */
const Value *pass_stop(Pass *pass, Span span, const char *limit);

/* What stands in for a value of any type after a failure. */
const Value *pass_unknown(Pass *pass);

/* For sentences: `null`, `a number`, `a list of string`. */
const char *pass_phrase(Pass *pass, const Value *value);

/* advice.c: what to write instead. Each takes a NULL `diag` too. */

void advise_conversion(Pass *pass, Diag *diag, const Expr *expr, const Value *value,
                       const Type *type);

/* For an attribute or key `name` that `base`, the value before the step `expr`, does not have. */
void advise_missing(Pass *pass, Diag *diag, const Expr *expr, const Value *base, Str name);
void advise_attribute(Pass *pass, Diag *diag, const Expr *expr, const Value *base);

/* The kinds of expression, each in the file that its name suggests. */

Evaluation eval_attribute, eval_index, eval_splat;
Evaluation eval_unary, eval_numeric, eval_equality, eval_logic, eval_conditional;
Evaluation eval_tuple, eval_object, eval_for;
Evaluation eval_template, eval_interpolation, eval_template_for;
Evaluation eval_call;

/* The rounds of a loop or splat over a present collection. Once a round has failed, the later ones
 * are muted, since they would repeat the mistake. */
typedef struct {
    Pass *pass;
    const Expr *expr;
    const Value *collection;
    size_t failures;
    bool muted;
    bool secret;
} Rounds;

Rounds rounds_start(Pass *pass, const Expr *expr, const Value *collection);
bool rounds_next(Rounds *rounds, size_t index); /* whether there is a round `index` */
bool rounds_finish(Rounds *rounds);             /* whether all went well */

/* `value` as a bool, which may be unknown. NULL after a failure. */
const Value *condition_value(Pass *pass, const Expr *expr, const Value *value);

/* `value` as a key of an object. NULL if it is unknown, or after a failure. */
const Value *object_key(Pass *pass, const Expr *expr, const Value *value);

/* The strings `pieces`, some perhaps unknown, as one. */
const Value *template_join(Pass *pass, Span span, const Value *const *pieces, size_t count);

/* The body of templatefile and templatestring. Its context is a Rendering. */
typedef struct {
    Pass *pass;
    const Expr *call;
} Rendering;
FunctionBody render_template;

void report_unknown_function(Pass *pass, const Expr *expr, bool has_provider);
void report_call_failure(Pass *pass, const Expr *expr, const Call *failed);

/* NULL after a failure. */
const Type *pass_type(Pass *pass, const Expr *expr);

void lint_comparison(Pass *pass, const Expr *expr, const Value *left, const Value *right);
void lint_repeated_keys(Pass *pass, const Expr *expr, const Entry *entries);

/* capture.c: stdout_base64 or stderr_base64, if `object` is a step's captured output; or NULL. */
const Value *capture_base64(Pass *pass, const Value *object, Str name);

/* Says why a captured output lacks the stream `name`. False if `object` or `name` is no such. */
bool advise_capture(Diag *diag, const Value *object, Str name);

#endif
