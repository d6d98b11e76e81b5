/* The entry points, and what every node of an expression goes through. */
#include "eval/run.h"

#include "value/convert.h"
#include "value/limits.h"

/* Each expression may stay within its budget while the values that they leave add up. Once a run
 * holds this much, only small ones are still made. */
#define MAX_RUN_MEMORY ((size_t)2 << 30)
#define SMALL_EVALUATION ((size_t)1 << 20)

Run run_start(Evaluator *ev)
{
    return (Run){
        .ev = ev,
        .arena = ev->arena,
        .observer = ev->observer,
        .bindings = ev->bindings,
        .memory_at_start = arena_used(ev->arena),
    };
}

const Value *run_finish(Run *run, const Value *result)
{
    if (run->loop_cache)
        g_hash_table_unref(run->loop_cache);
    return run->failures || run->broken ? &value_error : result;
}

void run_bind(Run *run, Binding *binding, Str name, const Value *value)
{
    *binding = (Binding){run->bindings, name, value};
    run->bindings = binding;
    run->depth++;
}

void run_unbind(Run *run, size_t count)
{
    for (; count > 0; count--, run->depth--)
        run->bindings = run->bindings->outer;
}

const Value *run_guard(const Run *run, const Value *value)
{
    return value_mark_if(run->arena, value, run->secret);
}

void run_saw(Run *run, const Value *value)
{
    if (!run->secret && !value_has_sensitive(value))
        return;
    run->reads.sensitive = true;
    Host *host = run->ev->host;
    if (host && host->saw_sensitive)
        host->saw_sensitive(host->context, run_guard(run, value));
}

/* A splat's item is bound to the empty name. */
static const Value *find_binding(Run *run, Str name)
{
    size_t depth = run->depth;
    for (const Binding *binding = run->bindings; binding; binding = binding->outer) {
        if (str_equal(binding->name, name)) {
            run->reads.outermost = MIN(run->reads.outermost, depth);
            return binding->value;
        }
        depth -= depth > 0;
    }
    return NULL;
}

static const Value *resolve(Run *run, const Reference *reference)
{
    Scope *scope = run->ev->scope;
    if (!scope) {
        Diag *diag = diag_error(run->ev->diags, reference->span, "Reference not allowed here");
        diag_detail(diag, "This value must be a constant, so it cannot refer to %.*s.",
                    STR_ARG(span_text(reference->span)));
        if (reference->kind == REFERENCE_BARE)
            diag_hint(diag, "If it is text, put it in quotes: \"%.*s\".",
                      STR_ARG(reference->root.text));
        return &value_error;
    }
    if (reference->kind == REFERENCE_COUNT || reference->kind == REFERENCE_EACH ||
        reference->kind == REFERENCE_SELF)
        run_varies(run, VARIES_BY_INSTANCE);
    return scope->resolve(scope, run->ev, reference);
}

static const Value *eval_name(Run *run, const Expr *expr)
{
    const Value *bound = expr->kind == EXPR_NAME ? find_binding(run, expr->name) : NULL;
    if (bound)
        return bound;
    if (expr->kind == EXPR_ATTRIBUTE && expr->attribute.name.text.len == 0)
        return &value_error;
    Reference reference;
    return reference_of(expr, run->bindings, &reference) ? resolve(run, &reference)
                                                         : eval_attribute(run, expr);
}

static const char *limit_memory(const Run *run)
{
    size_t used = arena_used(run->arena);
    size_t grown = used - run->memory_at_start;
    if (grown <= SMALL_EVALUATION)
        return NULL;
    if (grown > MAX_EVAL_MEMORY)
        return "one expression may use at most 1 GiB of memory";
    const Host *host = run->ev->host;
    if (host && host->arena != run->arena)
        used += arena_used(host->arena);
    return used > MAX_RUN_MEMORY ? "all values together may use at most 2 GiB of memory" : NULL;
}

/* For the kinds that make a new value. */
static const Value *build(Run *run, const Expr *expr, Evaluation *evaluate)
{
    const Value *value = run_cached(run, expr, evaluate);
    const char *limit = limit_value(value);
    if (!limit)
        limit = limit_memory(run);
    return limit ? run_stop(run, expr->span, limit) : value;
}

static const Value *dispatch(Run *run, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ERROR:
        break;
    case EXPR_LITERAL:
        return expr->literal;
    case EXPR_NAME:
    case EXPR_ATTRIBUTE:
        return eval_name(run, expr);
    case EXPR_INDEX:
        return eval_index(run, expr);
    case EXPR_SPLAT:
        return build(run, expr, eval_splat);
    case EXPR_SPLAT_ITEM:
        return find_binding(run, STR(""));
    case EXPR_CALL:
        return build(run, expr, eval_call);
    case EXPR_UNARY:
        return eval_unary(run, expr);
    case EXPR_BINARY:
        return build(run, expr, eval_binary);
    case EXPR_CONDITIONAL:
    case EXPR_TEMPLATE_IF:
        return build(run, expr, eval_conditional);
    case EXPR_PARENS:
        return run_eval(run, expr->inner);
    case EXPR_TUPLE:
        return build(run, expr, eval_tuple);
    case EXPR_OBJECT:
        return build(run, expr, eval_object);
    case EXPR_FOR:
        return build(run, expr, eval_for);
    case EXPR_TEMPLATE:
        return build(run, expr, eval_template);
    case EXPR_INTERPOLATION:
        return eval_interpolation(run, expr);
    case EXPR_TEMPLATE_FOR:
        return build(run, expr, eval_template_for);
    }
    return &value_error;
}

static const Value *observe(Run *run, const Expr *expr)
{
    Observer *observer = run->observer;
    size_t failures = run->failures;
    if (observer->enter)
        observer->enter(observer, expr);
    const Value *value = dispatch(run, expr);
    bool failed = run->failures > failures || run->stopped;
    if (observer->leave)
        observer->leave(observer, expr, failed ? &value_error : run_guard(run, value));
    return value;
}

const Value *run_eval_base(Run *run, const Expr *expr)
{
    if (++run->steps > MAX_EVAL_STEPS || run->stopped)
        return run_stop(run, expr->span, "one expression may take at most 50,000,000 steps");
    const Value *value = run->observer ? observe(run, expr) : dispatch(run, expr);
    if (!value_is_error(value))
        return value;
    /* It has been reported, and as an unknown it causes no further error. */
    run->broken = true;
    return run_unknown(run);
}

const Value *run_eval(Run *run, const Expr *expr)
{
    const Value *value = run_eval_base(run, expr);
    bool fetched = expr->kind == EXPR_NAME || expr->kind == EXPR_ATTRIBUTE ||
                   expr->kind == EXPR_INDEX || expr->kind == EXPR_SPLAT;
    if (fetched && value_has_sensitive(value))
        run_saw(run, value);
    return value;
}

const Value *run_attempt(Run *run, const Expr *expr, bool *failed)
{
    size_t failures = run->failures;
    bool muted = run->muted;
    run->muted = true;
    const Value *value = run_eval(run, expr);
    if (failed)
        *failed = run->failures > failures;
    run->muted = muted;
    run->failures = failures;
    return value;
}

void run_report(Run *run, const Expr *expr)
{
    if (run->muted) {
        run->failures++;
        return;
    }
    size_t failures = run->failures;
    Observer *observer = run->observer;
    run->observer = NULL;
    run_eval(run, expr);
    run->observer = observer;
    /* uuid() and its like can make it go well this time. */
    if (run->failures == failures)
        run_fail(run, expr->span, NULL, "Expression failed",
                 "It failed once and then succeeded, so it depends on a value that changes.");
}

const Value *run_convert(Run *run, const Expr *expr, const Value *value, const Type *type, Str *why)
{
    if (value->type == type)
        return value;
    const Value *converted = value_convert(run->arena, value, type, NULL);
    if (!converted && why)
        value_convert(run->arena, run_guard(run, value), type, why);
    if (converted && run->observer && run->observer->convert &&
        !type_equal(value->type, converted->type))
        run->observer->convert(run->observer, expr, run_guard(run, value),
                               run_guard(run, converted));
    return converted;
}

const Value *eval_expr(Evaluator *ev, const Expr *expr)
{
    Run run = run_start(ev);
    return run_finish(&run, run_eval(&run, expr));
}

const Value *eval_as(Evaluator *ev, const Expr *expr, const Type *type, const char *what)
{
    Run run = run_start(ev);
    const Value *value = run_eval(&run, expr);
    if (run.failures || run.broken)
        return run_finish(&run, value);

    Str why;
    const Value *converted = run_convert(&run, expr, value, type, &why);
    if (!converted) {
        Diag *diag = run_fail(&run, expr->span, expr, "Wrong type of value", "For %s: %.*s.", what,
                              STR_ARG(why));
        advise_conversion(&run, diag, expr, value, type);
    }
    return run_finish(&run, converted);
}
