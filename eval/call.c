/* Function calls, and the functions whose arguments are not plain values. */
#include "eval/run.h"

static const Value *eval_try(Run *run, const Expr *expr)
{
    for (size_t i = 0; i < expr->call.count; i++) {
        bool failed;
        const Value *value = run_attempt(run, expr->call.arguments[i], &failed);
        /* What is unknown now may still fail once it is known. */
        if (!failed)
            return value_is_wholly_known(value) ? value : run_unknown(run);
    }
    /* The last alternative is the one that was meant to be safe. */
    Diags *diags = run->ev->diags;
    size_t first = diags->count;
    run_report(run, expr->call.arguments[expr->call.count - 1]);
    if (diags->count > first && expr->call.count > 1)
        diag_related(diags->items[first], expr->call.name.span,
                     "every earlier alternative of this try failed too");
    return run_unknown(run);
}

static const Value *eval_can(Run *run, const Expr *expr)
{
    bool failed;
    const Value *value = run_attempt(run, expr->call.arguments[0], &failed);
    return failed || value_is_wholly_known(value) ? value_bool(!failed)
                                                  : value_unknown(run->arena, &type_bool);
}

static const Value *eval_convert(Run *run, const Expr *expr)
{
    const Expr *subject = expr->call.arguments[0];
    const Value *value = run_eval(run, subject);
    const Type *type = run_type(run, expr->call.arguments[1]);
    if (!type)
        return run_unknown(run);
    Str why;
    const Value *result = run_convert(run, subject, value, type, &why);
    if (result)
        return value_mark_if(run->arena, result, value_has_sensitive(value));
    run_fail(run, subject->span, subject, "Invalid function argument",
             "This does not convert to the type given: %.*s.", STR_ARG(why));
    return run_unknown(run);
}

/* For try, can and convert, which take expressions. */
static const Value *eval_special(Run *run, const Expr *expr, const Function *function)
{
    size_t count = expr->call.count;
    size_t least = function->form == FORM_CONVERT ? 2 : 1;
    if (expr->call.expand) {
        run_fail(run, expr->span, NULL, "Invalid expanding argument",
                 "The arguments of %s must be written out.", function->name);
    } else if (count < least || (count > least && function->form != FORM_TRY)) {
        run_fail(run, expr->span, NULL, "Wrong number of arguments", "%s takes %s.", function->name,
                 function->form == FORM_TRY   ? "at least one expression"
                 : function->form == FORM_CAN ? "one expression"
                                              : "a value and a type");
    } else {
        return function->form == FORM_TRY   ? eval_try(run, expr)
               : function->form == FORM_CAN ? eval_can(run, expr)
                                            : eval_convert(run, expr);
    }
    return run_unknown(run);
}

/* Replaces the last argument by its items. False if they are not known, or after a failure. */
static bool expand_last(Run *run, const Expr *expr, Call *call)
{
    size_t fixed = call->count - 1;
    const Value *last = call->given[fixed];
    if (value_is_null(last) ||
        !(type_is_sequence(last->type) || last->type->kind == TYPE_DYNAMIC)) {
        const Expr *argument = expr->call.arguments[fixed];
        run_fail(run, argument->span, argument, "Invalid expanding argument",
                 "What stands before ... must be a list, set or tuple, and this is %s.",
                 run_phrase(run, last));
        return false;
    }
    if (!value_is_known(last))
        return false;

    const Value **all = ARENA_ARRAY(run->arena, const Value *, fixed + last->length);
    memcpy(all, call->given, fixed * sizeof *all);
    for (size_t i = 0; i < last->length; i++)
        all[fixed + i] = value_mark_if(run->arena, last->items[i], value_is_sensitive(last));
    call->given = all;
    call->count = fixed + last->length;
    return true;
}

static bool eval_arguments(Run *run, const Expr *expr, Call *call)
{
    size_t failures = run->failures;
    const Value **given = ARENA_ARRAY(run->arena, const Value *, expr->call.count);
    for (size_t i = 0; i < expr->call.count; i++)
        given[i] = run_eval(run, expr->call.arguments[i]);
    call->given = given;
    call->count = expr->call.count;
    return run->failures == failures && !run->stopped &&
           (!expr->call.expand || expand_last(run, expr, call));
}

static bool is_reference(const Expr *expr)
{
    while (expr->kind == EXPR_ATTRIBUTE || expr->kind == EXPR_INDEX)
        expr = expr_base(expr);
    return expr->kind == EXPR_NAME;
}

static bool is_rendering(const Function *function)
{
    return function->form == FORM_TEMPLATEFILE || function->form == FORM_TEMPLATESTRING;
}

/* Why this call is not allowed where it stands, or NULL. */
static const char *objection(const Run *run, const Expr *expr, const Function *function)
{
    if (function->form == FORM_TYPE)
        return "type works only in the console, around a whole expression.";
    if (run->within && is_rendering(function))
        return "A template cannot render another. Render that one first, and pass it in as a "
               "variable.";
    if (run->within && run->within->form == FORM_TEMPLATESTRING && function->purity == READS_FILES)
        return "The template of templatestring cannot read files. Pass the content in as a "
               "variable.";
    if (function->form == FORM_TEMPLATESTRING && expr->call.count > 0 &&
        !is_reference(expr->call.arguments[0]))
        return "The template of templatestring must be a reference, such as local.template. A "
               "string written here is a template already, and templatefile renders a file.";
    return NULL;
}

static void observe_conversions(Run *run, const Expr *expr, const Call *call)
{
    for (size_t i = 0; call->args && i < MIN(call->count, expr->call.count - expr->call.expand);
         i++) {
        const Value *given = call->given[i];
        if (call->args[i] && !type_equal(given->type, call->args[i]->type))
            run_convert(run, expr->call.arguments[i], given, call->args[i]->type, NULL);
    }
}

static const Value *call_function(Run *run, const Expr *expr, const Function *function)
{
    Host *host = run->ev->host;
    Rendering rendering = {run, expr};
    Call call = {function, run->arena, host};
    if (is_rendering(function)) {
        call.body = render_template;
        call.context = &rendering;
    }
    if (!eval_arguments(run, expr, &call))
        return run_unknown(run);
    if (function->purity == NEVER_THE_SAME ||
        (function->purity == READS_FILES && host->phase == PHASE_APPLY))
        run_varies(run, VARIES_ALWAYS);

    const Value *result = function_call(&call);
    if (run->observer)
        observe_conversions(run, expr, &call);
    if (!result) {
        report_call_failure(run, expr, &call);
        return run_unknown(run);
    }
    /* A template's secrets have been seen one by one; the rest of its text is no secret. */
    if (!is_rendering(function))
        run_saw(run, result);
    return result;
}

const Value *eval_call(Run *run, const Expr *expr)
{
    if (!run->ev->host) {
        run_fail(run, expr->call.name.span, NULL, "Function call not allowed here",
                 "This value must be a constant, so it cannot call a function.");
        return run_unknown(run);
    }
    const Function *function = function_find(run->ev->host, expr->call.name.text);
    if (!function) {
        report_unknown_function(run, expr);
        return run_unknown(run);
    }
    const char *why = objection(run, expr, function);
    if (why) {
        run_fail(run, expr->span, NULL, "Function call not allowed here", "%s", why);
        return run_unknown(run);
    }
    if (function->form == FORM_PLAIN || is_rendering(function))
        return call_function(run, expr, function);
    return eval_special(run, expr, function);
}
