/* What is said of a call that failed. */
#include "eval/pass.h"

#include "base/suggest.h"
#include "eval/rewrite.h"
#include "value/convert.h"

static const char *retired_function(Str name)
{
    if (str_is(name, "list"))
        return "Write [a, b] for a tuple, or tolist([a, b]) for a list.";
    if (str_is(name, "map"))
        return "Write { a = b } for an object, or tomap({ a = b }) for a map.";
    return NULL;
}

void report_unknown_function(Pass *pass, const Expr *expr, bool has_provider)
{
    Name name = expr->call.name;
    /* Only its provider knows what one gives, just as with an external resource. */
    bool provided = str_starts_with(name.text, STR("provider::"));
    if (provided && !has_provider && pass->ev->host->phase == PHASE_VALIDATE)
        return;
    Diag *diag = pass_fail(pass, name.span, NULL, "Call to unknown function",
                           "There is no function named \"%.*s\".", STR_ARG(name.text));
    if (!diag)
        return;
    const char *advice =
        has_provider ? "The installed version of its provider does not have it."
        : provided ? "Its provider must be in required_providers, and installed by \"hclrun init\"."
                   : retired_function(name.text);
    if (advice) {
        diag_hint(diag, "%s", advice);
        return;
    }
    Suggestion suggestion = suggest_for(name.text);
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        for (const Function *function = topic->functions; function->name; function++)
            suggest_offer(&suggestion, str_of(function->name));
    }
    suggest_hint(&suggestion, diag, name.span);
}

/* An argument that came of `...` is blamed on what was expanded. */
static const Expr *argument_expr(const Expr *expr, size_t index)
{
    return expr->call.arguments[MIN(index, expr->call.count - 1)];
}

static void report_count(Pass *pass, const Expr *expr, const Call *call)
{
    const Function *function = call->function;
    size_t wanted = function_param_count(function);
    bool few = call->failure.kind == FAILURE_TOO_FEW;
    Span span = few ? expr->span : argument_expr(expr, call->failure.argument)->span;
    Diag *diag = pass_fail(pass, span, NULL, few ? "Too few arguments" : "Too many arguments",
                           "%s takes %s%zu argument%s, and is given %zu.", function->name,
                           function->rest.name ? "at least " : "", wanted, wanted == 1 ? "" : "s",
                           call->count);
    if (diag)
        diag_hint(diag, "It is called as %s", function_signature(pass->arena, function).ptr);
}

/* Whether `value` is a sequence of what the parameter takes one of. */
static bool is_many_of(Arena *arena, const Value *value, const Type *type)
{
    return type_is_sequence(value->type) && type_is_primitive(type) &&
           type_converts(arena, value->type, type_collection(arena, TYPE_LIST, type));
}

static void advise_argument(Pass *pass, Diag *diag, const Expr *expr, const Call *call)
{
    size_t index = call->failure.argument;
    const Expr *argument = argument_expr(expr, index);
    const Param *param = function_param(call->function, index);
    if (expr->call.expand && index + 1 >= expr->call.count)
        return;
    if (!is_many_of(pass->arena, call->given[index], param->type)) {
        advise_conversion(pass, diag, argument, call->given[index], param->type);
    } else if (param == &call->function->rest && index + 1 == call->count) {
        diag_hint(diag, "To pass its elements as separate arguments, write %s...",
                  expr_quote(pass->arena, argument));
        Span end = {argument->span.source, argument->span.end, argument->span.end};
        diag_fix(diag, end, STR("..."));
    } else {
        Str loop = rewrite_as_for(pass->arena, expr, argument);
        diag_hint(diag, "To call it for each element, write %s", loop.ptr);
        diag_fix(diag, expr->span, loop);
    }
}

static Diag *report_argument(Pass *pass, const Expr *expr, const Call *call)
{
    const Failure *failure = &call->failure;
    const Expr *argument = argument_expr(expr, failure->argument);
    const Param *param = function_param(call->function, failure->argument);
    const Value *given = call->given[failure->argument];
    const char *summary = "Invalid function argument";

    bool wrong_shape = failure->kind == FAILURE_TYPE &&
                       (type_is_primitive(param->type) != type_is_primitive(given->type));
    Diag *diag = wrong_shape
                     ? pass_fail(pass, argument->span, argument, summary,
                                 "The \"%s\" parameter of %s needs %s, and this is %s.",
                                 param->name, call->function->name,
                                 type_phrase(pass->arena, param->type), pass_phrase(pass, given))
                     : pass_fail(pass, argument->span, argument, summary,
                                 "For the \"%s\" parameter of %s: %s.", param->name,
                                 call->function->name, failure->why);
    if (diag && failure->kind == FAILURE_TYPE)
        advise_argument(pass, diag, expr, call);
    return diag;
}

/* The items of a sensitive collection carry no mark, so a function would quote them. Calling it
 * again with marked arguments gets the words that it has for secrets. */
static Call guarded_call(Pass *pass, const Call *call)
{
    const Value **given = ARENA_ARRAY(pass->arena, const Value *, call->count);
    for (size_t i = 0; i < call->count; i++)
        given[i] = pass_guard(pass, call->given[i]);
    Call again = {call->function, call->arena, call->host,   given,
                  call->count,    call->body,  call->context};
    if (function_call(&again))
        again.failure = (Failure){FAILURE_CALL, .why = "its arguments are sensitive"};
    return again;
}

void report_call_failure(Pass *pass, const Expr *expr, const Call *failed)
{
    Call call = pass->secret && !pass->muted ? guarded_call(pass, failed) : *failed;
    Diag *diag = NULL;
    switch (call.failure.kind) {
    case FAILURE_TOO_FEW:
    case FAILURE_TOO_MANY:
        report_count(pass, expr, &call);
        break;
    case FAILURE_TYPE:
    case FAILURE_ARGUMENT:
        diag = report_argument(pass, expr, &call);
        break;
    case FAILURE_CALL:
        diag = pass_fail(pass, expr->span, expr, "Error in function call", "%s failed: %s.",
                         call.function->name, call.failure.why);
        break;
    case FAILURE_LIMIT:
        pass_stop(pass, expr->span, call.failure.why);
        break;
    }
    if (diag && call.failure.hint)
        diag_hint(diag, "%s", call.failure.hint);
}
