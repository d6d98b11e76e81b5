/* The entry points, and what every node of an expression goes through. */
#include "eval/pass.h"

#include "value/convert.h"
#include "value/limits.h"

Pass pass_start(Evaluator *ev)
{
    return (Pass){
        .ev = ev,
        .arena = ev->arena,
        .observer = ev->observer,
        .bindings = ev->bindings,
        .is_watched = ev->observer || (ev->scope && ev->scope->substitutes),
        .second = time(NULL),
        .cpu = pass_starting_cpu(ev->host),
        .memory_at_start = arena_used(ev->arena),
        .memory_elsewhere =
            ev->host && ev->host->arena != ev->arena ? arena_used(ev->host->arena) : 0,
    };
}

const Value *pass_finish(Pass *pass, const Value *result)
{
    if (pass->loop_cache.table)
        g_hash_table_unref(pass->loop_cache.table);
    return pass->failures || pass->broken ? &value_error : result;
}

void pass_bind(Pass *pass, Binding *binding, Str name, const Value *value)
{
    *binding = (Binding){pass->bindings, name, value};
    pass->bindings = binding;
    pass->depth++;
}

void pass_unbind(Pass *pass, size_t count)
{
    for (; count > 0; count--, pass->depth--)
        pass->bindings = pass->bindings->outer;
}

const Value *pass_guard(const Pass *pass, const Value *value)
{
    return value_mark_if(pass->arena, value, pass->secret);
}

void pass_saw_secret(Pass *pass, const Value *value)
{
    Host *host = pass->ev->host;
    if (host && host->saw_sensitive)
        host->saw_sensitive(host->context, pass_guard(pass, value));
}

/* A splat's item is bound to the empty name. */
static inline const Value *find_binding(Pass *pass, Str name)
{
    size_t depth = pass->depth;
    for (const Binding *binding = pass->bindings; binding; binding = binding->outer) {
        if (str_equal_short(binding->name, name)) {
            pass->reads.outermost = MIN(pass->reads.outermost, depth);
            return binding->value;
        }
        depth -= depth > 0;
    }
    return NULL;
}

static const Value *resolve(Pass *pass, const Reference *reference)
{
    Scope *scope = pass->ev->scope;
    if (!scope) {
        Diag *diag = diag_error(pass->ev->diags, reference->span, "Reference not allowed here");
        diag_detail(diag, "This value must be a constant, so it cannot refer to %.*s.",
                    STR_ARG(span_text(reference->span)));
        if (reference->kind == REFERENCE_BARE)
            diag_hint(diag, "If it is text, put it in quotes: \"%.*s\".",
                      STR_ARG(reference->root.text));
        return &value_error;
    }
    if (reference->kind == REFERENCE_COUNT || reference->kind == REFERENCE_EACH ||
        reference->kind == REFERENCE_SELF)
        pass_varies(pass, VARIES_BY_INSTANCE);
    return scope->resolve(scope, pass->ev, reference);
}

G_GNUC_NO_INLINE static const Value *eval_reference(Pass *pass, const Expr *expr)
{
    Reference reference;
    return reference_of(expr, pass->bindings, &reference) ? resolve(pass, &reference)
                                                          : eval_attribute(pass, expr);
}

static const Value *eval_name(Pass *pass, const Expr *expr)
{
    const Value *bound = find_binding(pass, expr->name);
    return bound ? bound : eval_reference(pass, expr);
}

/* For the kinds that make a new value. */
G_GNUC_NO_INLINE static const Value *build(Pass *pass, const Expr *expr, Evaluation *evaluate)
{
    const Value *value = pass_cached(pass, expr, evaluate);
    const char *limit = limit_value(value);
    if (!limit)
        limit = pass_limit_memory(pass, 0);
    return limit ? pass_stop(pass, expr->span, limit) : value;
}

static inline const Value *dispatch(Pass *pass, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ERROR:
        break;
    case EXPR_LITERAL:
        return expr->literal;
    case EXPR_NAME:
        return eval_name(pass, expr);
    case EXPR_ATTRIBUTE:
        return expr->attribute.name.text.len ? eval_reference(pass, expr) : &value_error;
    case EXPR_INDEX:
        return eval_index(pass, expr);
    case EXPR_SPLAT:
        return build(pass, expr, eval_splat);
    case EXPR_SPLAT_ITEM:
        return find_binding(pass, STR(""));
    case EXPR_CALL:
        return build(pass, expr, eval_call);
    case EXPR_UNARY:
        return eval_unary(pass, expr);
    case EXPR_BINARY:
        /* Only comparing collections can cost more than looking the result up. */
        if (expr->binary.op == OP_EQUAL || expr->binary.op == OP_NOT_EQUAL)
            return pass_cached(pass, expr, eval_equality);
        return expr->binary.op == OP_AND || expr->binary.op == OP_OR ? eval_logic(pass, expr)
                                                                     : eval_numeric(pass, expr);
    case EXPR_CONDITIONAL:
    case EXPR_TEMPLATE_IF:
        return build(pass, expr, eval_conditional);
    case EXPR_PARENS:
        return pass_eval(pass, expr->inner);
    case EXPR_TUPLE:
        return build(pass, expr, eval_tuple);
    case EXPR_OBJECT:
        return build(pass, expr, eval_object);
    case EXPR_FOR:
        return build(pass, expr, eval_for);
    case EXPR_TEMPLATE:
        return build(pass, expr, eval_template);
    case EXPR_INTERPOLATION:
        return eval_interpolation(pass, expr);
    case EXPR_TEMPLATE_FOR:
        return build(pass, expr, eval_template_for);
    }
    return &value_error;
}

G_GNUC_NO_INLINE static const Value *observe(Pass *pass, const Expr *expr)
{
    Observer *observer = pass->observer;
    size_t failures = pass->failures;
    if (observer->enter)
        observer->enter(observer, expr);
    bool was_broken = pass->broken;
    pass->broken = false;
    const Value *value = dispatch(pass, expr);
    bool is_fatal = pass->broken || value_is_error(value);
    bool failed = is_fatal || pass->failures > failures;
    pass->broken |= was_broken;
    if (failed && observer->fail)
        observer->fail(observer, pass->bindings, is_fatal);
    if (observer->leave)
        observer->leave(observer, expr, failed ? &value_error : pass_guard(pass, value));
    return value;
}

G_GNUC_NO_INLINE static const Value *take_watched_step(Pass *pass, const Expr *expr)
{
    const Scope *scope = pass->ev->scope;
    const Value *value =
        scope && scope->substitutes ? g_hash_table_lookup(scope->substitutes, expr) : NULL;
    return value ? value : pass->observer ? observe(pass, expr) : dispatch(pass, expr);
}

static inline const Value *take_step(Pass *pass, const Expr *expr)
{
    if (pass->stopped)
        return pass_unknown(pass);
    const Value *value = pass->is_watched ? take_watched_step(pass, expr) : dispatch(pass, expr);
    if (!value_is_error(value))
        return value;
    /* It has been reported, and as an unknown it causes no further error. */
    pass->broken = true;
    return pass_unknown(pass);
}

const Value *pass_eval_base(Pass *pass, const Expr *expr)
{
    return take_step(pass, expr);
}

G_GNUC_NO_INLINE static const Value *eval_used(Pass *pass, const Expr *expr)
{
    const Value *value = take_step(pass, expr);
    if (value_has_sensitive(value) && (expr->kind == EXPR_NAME || expr_base(expr)))
        pass_saw(pass, value);
    return value;
}

G_GNUC_NO_INLINE static const Value *eval_plain_attribute(Pass *pass, const Expr *expr,
                                                          const Value *base)
{
    Str name = expr->attribute.name.text;
    const Value *item = name.len && type_is_mapping(base->type) ? value_get(base, name) : NULL;
    return item ? item : eval_used(pass, expr);
}

/* Half of what a long evaluation asks for is a loop's name, or an attribute of one. With a plain
 * value, there is nothing to do but fetch it. */
const Value *pass_eval_step(Pass *pass, const Expr *expr)
{
    const Expr *root = expr->kind == EXPR_ATTRIBUTE ? expr->attribute.object : expr;
    if (root->kind != EXPR_NAME || pass->is_watched || pass->stopped)
        return eval_used(pass, expr);
    const Value *bound = find_binding(pass, root->name);
    if (!bound || !value_is_plain(bound))
        return eval_used(pass, expr);
    return root == expr ? bound : eval_plain_attribute(pass, expr, bound);
}

const Value *pass_attempt(Pass *pass, const Expr *expr, bool *failed)
{
    size_t failures = pass->failures;
    bool muted = pass->muted;
    pass->muted = true;
    const Value *value = pass_eval(pass, expr);
    if (failed)
        *failed = pass->failures > failures;
    pass->muted = muted;
    pass->failures = failures;
    return value;
}

void pass_report(Pass *pass, const Expr *expr)
{
    if (pass->muted) {
        pass->failures++;
        return;
    }
    size_t failures = pass->failures;
    Observer *observer = pass->observer;
    pass->observer = NULL;
    pass_eval(pass, expr);
    pass->observer = observer;
    /* uuid() and its like can make it go well this time. */
    if (pass->failures == failures)
        pass_fail(pass, expr->span, NULL, "Expression failed",
                  "It failed once and then succeeded, so it depends on a value that changes.");
}

const Value *pass_change_type(Pass *pass, const Expr *expr, const Value *value, const Type *type,
                              Str *why)
{
    const Value *converted = value_convert(pass->arena, value, type, NULL);
    if (!converted && why)
        value_convert(pass->arena, pass_guard(pass, value), type, why);
    if (converted && pass->observer && pass->observer->convert &&
        !type_equal(value->type, converted->type))
        pass->observer->convert(pass->observer, expr, pass_guard(pass, value),
                                pass_guard(pass, converted));
    return converted;
}

static inline const Value *eval_whole(Pass *pass, const Expr *expr)
{
    if (pass->ev->cache)
        pass_repeat_refusal(pass, expr);
    return pass_eval(pass, expr);
}

const Value *eval_expr(Evaluator *ev, const Expr *expr)
{
    Pass pass = pass_start(ev);
    return pass_finish(&pass, eval_whole(&pass, expr));
}

const Value *eval_quietly(const Evaluator *ev, const Expr *expr)
{
    Diags ignored = {0};
    Evaluator quiet = *ev;
    quiet.diags = &ignored;
    Pass pass = pass_start(&quiet);
    pass.muted = true;
    const Value *value = pass_finish(&pass, pass_eval_base(&pass, expr));
    diags_clear(&ignored);
    return value_is_error(value) ? NULL : value;
}

const Value *eval_as(Evaluator *ev, const Expr *expr, const Type *type, const char *what)
{
    Pass pass = pass_start(ev);
    const Value *value = eval_whole(&pass, expr);
    if (pass.failures || pass.broken)
        return pass_finish(&pass, value);

    Str why;
    const Value *converted = pass_convert(&pass, expr, value, type, &why);
    if (!converted) {
        Diag *diag = pass_fail(&pass, expr->span, expr, "Wrong type of value", "For %s: %.*s.",
                               what, STR_ARG(why));
        advise_conversion(&pass, diag, expr, value, type);
    }
    return pass_finish(&pass, converted);
}
