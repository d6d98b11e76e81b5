/* Function calls, and the functions whose arguments are not plain values. */
#include "eval/pass.h"

#include "value/convert.h"

static const Value *eval_try(Pass *pass, const Expr *expr)
{
    for (size_t i = 0; i < expr->call.count; i++) {
        bool failed;
        const Value *value = pass_attempt(pass, expr->call.arguments[i], &failed);
        /* What is unknown now may still fail once it is known. */
        if (!failed)
            return value_is_wholly_known(value) ? value : pass_unknown(pass);
    }
    /* The last alternative is the one that was meant to be safe. */
    Diags *diags = pass->ev->diags;
    size_t first = diags->count;
    pass_report(pass, expr->call.arguments[expr->call.count - 1]);
    if (diags->count > first && expr->call.count > 1)
        diag_related(diags->items[first], expr->call.name.span,
                     "every earlier alternative of this try failed too");
    return pass_unknown(pass);
}

static const Value *eval_can(Pass *pass, const Expr *expr)
{
    bool failed;
    const Value *value = pass_attempt(pass, expr->call.arguments[0], &failed);
    return failed || value_is_wholly_known(value) ? value_bool(!failed)
                                                  : value_unknown(pass->arena, &type_bool);
}

static const Value *eval_convert(Pass *pass, const Expr *expr)
{
    const Expr *subject = expr->call.arguments[0];
    const Value *value = pass_eval(pass, subject);
    const Type *type = pass_type(pass, expr->call.arguments[1]);
    if (!type)
        return pass_unknown(pass);
    if (!value_is_known(value))
        return value_add_marks(pass->arena,
                               value_unknown(pass->arena, type_plain(pass->arena, type)),
                               value_marks(value));
    Str why;
    const Value *result = pass_convert(pass, subject, value, type, &why);
    if (result)
        return value_add_marks(pass->arena, result, value_marks_deep(value));
    pass_fail(pass, subject->span, subject, "Invalid function argument",
              "This does not convert to the type given: %.*s.", STR_ARG(why));
    return pass_unknown(pass);
}

/* For try, can and convert, which take expressions. */
static const Value *eval_special(Pass *pass, const Expr *expr, const Function *function)
{
    size_t count = expr->call.count;
    size_t least = function->form == FORM_CONVERT ? 2 : 1;
    if (expr->call.expand) {
        pass_fail(pass, expr->span, NULL, "Invalid expanding argument",
                  "The arguments of %s must be written out.", function->name);
    } else if (count < least || (count > least && function->form != FORM_TRY)) {
        pass_fail(pass, expr->span, NULL, "Wrong number of arguments", "%s takes %s.",
                  function->name,
                  function->form == FORM_TRY   ? "at least one expression"
                  : function->form == FORM_CAN ? "one expression"
                                               : "a value and a type");
    } else {
        return function->form == FORM_TRY   ? eval_try(pass, expr)
               : function->form == FORM_CAN ? eval_can(pass, expr)
                                            : eval_convert(pass, expr);
    }
    return pass_unknown(pass);
}

/* Replaces the last argument by its items. False if they are not known, or after a failure. */
static bool expand_last(Pass *pass, const Expr *expr, Call *call)
{
    size_t fixed = call->count - 1;
    const Value *last = call->given[fixed];
    if (value_is_null(last) ||
        !(type_is_sequence(last->type) || last->type->kind == TYPE_DYNAMIC)) {
        const Expr *argument = expr->call.arguments[fixed];
        pass_fail(pass, argument->span, argument, "Invalid expanding argument",
                  "What stands before ... must be a list, set or tuple, and this is %s.",
                  pass_phrase(pass, last));
        return false;
    }
    if (!value_is_known(last))
        return false;

    const Value **all = ARENA_ARRAY(pass->arena, const Value *, fixed + last->length);
    memcpy(all, call->given, fixed * sizeof *all);
    for (size_t i = 0; i < last->length; i++)
        all[fixed + i] = value_add_marks(pass->arena, last->items[i], value_marks(last));
    call->given = all;
    call->count = fixed + last->length;
    return true;
}

static bool eval_arguments(Pass *pass, const Expr *expr, Call *call)
{
    size_t failures = pass->failures;
    const Value **given = ARENA_ARRAY(pass->arena, const Value *, expr->call.count);
    for (size_t i = 0; i < expr->call.count; i++)
        given[i] = pass_eval(pass, expr->call.arguments[i]);
    call->given = given;
    call->count = expr->call.count;
    return pass->failures == failures && !pass->stopped &&
           (!expr->call.expand || expand_last(pass, expr, call));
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
static const char *objection(const Pass *pass, const Expr *expr, const Function *function)
{
    if (function->form == FORM_TYPE)
        return "type works only in the console, around a whole expression.";
    if (pass->within && is_rendering(function))
        return "A template cannot render another. Render that one first, and pass it in as a "
               "variable.";
    if (pass->within && pass->within->form == FORM_TEMPLATESTRING &&
        function->purity == READS_FILES)
        return "The template of templatestring cannot read files. Pass the content in as a "
               "variable.";
    if (function->form == FORM_TEMPLATESTRING && expr->call.count > 0 &&
        !is_reference(expr->call.arguments[0]))
        return "The template of templatestring must be a reference, such as local.template. A "
               "string written here is a template already, and templatefile renders a file.";
    return NULL;
}

/* A body sees its arguments without their marks, so they are put back. */
static void observe_conversion(Call *call, size_t argument, const Value *from, const Value *to)
{
    const Rendering *rendering = call->context;
    Pass *pass = rendering->pass;
    const Expr *expr = rendering->call;
    bool is_written = argument < expr->call.count - expr->call.expand;
    Marks marks = is_written ? value_marks_deep(call->given[argument]) : 0;
    /* Even how many parts are converted would tell something of a secret. */
    for (size_t i = 0; !is_written && i < call->count; i++) {
        if (value_has_sensitive(call->given[i]))
            return;
    }
    pass->observer->convert(pass->observer, is_written ? expr->call.arguments[argument] : expr,
                            pass_guard(pass, value_add_marks(pass->arena, from, marks)),
                            pass_guard(pass, value_add_marks(pass->arena, to, marks)));
}

static bool has_time(Call *call)
{
    const Rendering *rendering = call->context;
    return !rendering->pass->stopped && pass_has_time(rendering->pass, rendering->call);
}

static const Value *call_function(Pass *pass, const Expr *expr, const Function *function)
{
    Host *host = pass->ev->host;
    Rendering rendering = {pass, expr};
    Call call = {function, pass->arena, host, .context = &rendering, .has_time = has_time};
    if (is_rendering(function))
        call.body = render_template;
    if (pass->observer && pass->observer->convert)
        call.saw_conversion = observe_conversion;
    if (!eval_arguments(pass, expr, &call) || !pass_has_time(pass, expr))
        return pass_unknown(pass);
    if (function->purity == NEVER_THE_SAME ||
        (function->purity == READS_FILES && host->phase == PHASE_APPLY))
        pass_varies(pass, VARIES_ALWAYS);

    const Value *result = function_call(&call);
    if (call.is_hashing)
        pass_count_time(pass, HASHING_DISCOUNT);
    if (!result) {
        if (call.failure.why || !pass->stopped)
            report_call_failure(pass, expr, &call);
        return pass_unknown(pass);
    }
    /* A template's secrets have been seen one by one; the rest of its text is no secret. */
    if (!is_rendering(function))
        pass_saw(pass, result);
    return result;
}

const Value *eval_call(Pass *pass, const Expr *expr)
{
    if (!pass->ev->host) {
        pass_fail(pass, expr->call.name.span, NULL, "Function call not allowed here",
                  "This value must be a constant, so it cannot call a function.");
        return pass_unknown(pass);
    }
    const Function *function = function_find(pass->ev->host, expr->call.name.text);
    Scope *scope = pass->ev->scope;
    bool has_provider = false;
    if (!function && scope && scope->find_function &&
        str_starts_with(expr->call.name.text, STR("provider::")))
        function = scope->find_function(scope, pass->ev, expr->call.name, &has_provider);
    if (!function) {
        report_unknown_function(pass, expr, has_provider);
        return pass_unknown(pass);
    }
    const char *why = objection(pass, expr, function);
    if (why) {
        pass_fail(pass, expr->span, NULL, "Function call not allowed here", "%s", why);
        return pass_unknown(pass);
    }
    if (function->form == FORM_PLAIN || is_rendering(function))
        return call_function(pass, expr, function);
    return eval_special(pass, expr, function);
}
