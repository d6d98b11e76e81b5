/* Variables, outputs and conditions. */
#include "config/evaluate.h"

#include "config/ephemeral.h"
#include "value/convert.h"

static const Value *report_missing(Evaluator *ev, const Decl *decl, Span where, bool is_null)
{
    Diag *diag = diag_error(ev->diags, where.source ? where : decl->span,
                            "No value for required variable \"%.*s\"", STR_ARG(decl->name));
    diag_detail(diag, "%s",
                is_null ? "It is null, but has nullable = false and no default."
                        : "It has no default, and nothing sets it.");
    if (!is_null && !decl->module->parent)
        diag_hint(diag, "Pass -var '%.*s=VALUE', or set it in a variable file or in TF_VAR_%.*s.",
                  STR_ARG(decl->name), STR_ARG(decl->name));
    return &value_error;
}

const Value *variable_accept(Evaluator *ev, const Decl *decl, const Value *given, Span where)
{
    const Variable *variable = &decl->variable;
    const Value *value = given;
    if (!given || (value_is_null(given) && !variable->nullable))
        value = variable->fallback;
    if (!value)
        return report_missing(ev, decl, where, given != NULL);
    if (value_is_error(value))
        return value;
    if (given && variable->argument && !decl->ephemeral &&
        !ephemeral_refuse(ev->diags, value_marks_deep(given), variable->argument->span,
                          "A plain variable"))
        return &value_error;

    /* Marked first, so that the reason for a failure tells nothing of it. */
    Str why;
    value = value_add_marks(ev->arena, value, decl_marks(decl));
    value = value_convert(ev->arena, value, variable->type, &why);
    if (value)
        return value;

    Diag *diag = diag_error(ev->diags, where.source ? where : decl->span,
                            "Invalid value for variable \"%.*s\"", STR_ARG(decl->name));
    diag_detail(diag, "It does not fit the variable's type: %.*s.", STR_ARG(why));
    if (where.source)
        diag_related(diag, decl->span, "declared here");
    diag->hide_source = where.source && decl_marks(decl);
    return &value_error;
}

void condition_explain_failure(Evaluator *ev, const Condition *condition, Diag *diag)
{
    diag->is_failed_condition = true;
    eval_show_values(ev, condition->condition, diag);
    const Value *message = eval_as(ev, condition->message, &type_string, "the error message");
    if (value_is_sensitive(message)) {
        diag_detail(diag, "Its error message is not shown, since it holds a sensitive value.");
    } else if (value_is_present(message)) {
        diag_detail(diag, "%.*s", STR_ARG(str_trim(value_text(message))));
    } else {
        diag_detail(diag, "Its error message is %s.",
                    value_is_null(message) ? "null" : "not known");
    }
}

/* What a condition makes of a secret, such as its length, reaches no command and needs no mask. */
static const Value *eval_condition(Evaluator *ev, const Expr *expr)
{
    Host none = {0};
    Host *host = ev->host ? ev->host : &none;
    void (*saw_sensitive)(void *, const Value *) = host->saw_sensitive;

    host->saw_sensitive = NULL;
    const Value *result = eval_as(ev, expr, &type_bool, "the condition");
    host->saw_sensitive = saw_sensitive;
    return result;
}

CheckStatus condition_judge(Evaluator *ev, const Condition *condition)
{
    const Value *result = eval_condition(ev, condition->condition);
    if (value_is_null(result))
        diag_detail(diag_error(ev->diags, condition->condition->span, "Invalid condition"),
                    "It must be true or false, and is null.");
    if (value_is_null(result) || value_is_error(result))
        return CHECK_ERROR;
    return !value_is_known(result) ? CHECK_UNKNOWN : result->boolean ? CHECK_PASS : CHECK_FAIL;
}

bool conditions_check(Evaluator *ev, const Conditions *conditions, Severity severity,
                      const char *summary)
{
    bool ok = true;
    for (size_t i = 0; i < conditions->count; i++) {
        const Condition *condition = &conditions->items[i];
        Span span = condition->condition->span;
        CheckStatus status = condition_judge(ev, condition);
        ok = ok && status < CHECK_FAIL;
        if (status == CHECK_FAIL)
            condition_explain_failure(ev, condition,
                                      severity == SEVERITY_ERROR
                                          ? diag_error(ev->diags, span, "%s", summary)
                                          : diag_warning(ev->diags, span, "%s", summary));
    }
    return ok;
}

bool variable_check(Evaluator *ev, const Decl *decl, Span where)
{
    const Conditions *rules = &decl->variable.validations;
    if (!where.source)
        return conditions_check(ev, rules, SEVERITY_ERROR, "Invalid value for variable");

    bool ok = true;
    for (size_t i = 0; i < rules->count; i++) {
        CheckStatus status = condition_judge(ev, &rules->items[i]);
        ok = ok && status < CHECK_FAIL;
        if (status != CHECK_FAIL)
            continue;
        /* Reports in one place must differ in their summaries, or only the first is kept. */
        Diag *diag = rules->count == 1 ? diag_error(ev->diags, where, "Invalid value for variable")
                                       : diag_error(ev->diags, where,
                                                    "Invalid value for variable (rule %zu)", i + 1);
        diag_related(diag, rules->items[i].condition->span, "the rule that it breaks");
        diag->hide_source = decl_marks(decl);
        condition_explain_failure(ev, &rules->items[i], diag);
    }
    return ok;
}

static const Value *convert_output(Evaluator *ev, const Decl *decl, const Value *value)
{
    Str why;
    const Value *converted = value_convert(ev->arena, value, decl->output.type, &why);
    if (converted)
        return converted;
    diag_detail(diag_error(ev->diags, decl->output.value->span, "Invalid output value"),
                "It does not fit the output's type: %.*s.", STR_ARG(why));
    return &value_error;
}

const Value *output_eval(Evaluator *ev, const Decl *decl)
{
    const Output *output = &decl->output;
    if (!conditions_check(ev, &output->preconditions, SEVERITY_ERROR, "Output precondition failed"))
        return &value_error;
    const Value *value = eval_expr(ev, output->value);
    if (!value_is_error(value))
        value = convert_output(ev, decl, value);
    if (value_is_error(value))
        return value;

    if (!decl->ephemeral && !ephemeral_refuse(ev->diags, value_marks_deep(value),
                                              output->value->span, "A plain output"))
        return &value_error;
    if (!decl_marks(decl) && !decl->module->parent && value_has_sensitive(value)) {
        Diag *diag = diag_error(ev->diags, decl->span, "Output holds a sensitive value");
        diag_detail(diag, "An output is printed unless it is declared sensitive.");
        diag_hint(diag, "Add sensitive = true, or use nonsensitive() if it is no secret.");
        return &value_error;
    }
    return value_add_marks(ev->arena, value, decl_marks(decl));
}

bool resource_arguments_eval(Evaluator *ev, const Decl *decl, Arguments *arguments)
{
    const Resource *resource = decl->resource;
    return arguments_eval(ev, resource->schema, resource->body, decl->span, arguments) &&
           (decl->kind == DECL_EPHEMERAL ||
            ephemeral_refuse_arguments(ev->arena, ev->diags, arguments));
}

bool provider_arguments_eval(Evaluator *ev, const Decl *decl, Arguments *arguments)
{
    const ProviderBlock *block = &decl->provider;
    if (block->awaits_caller) {
        diag_detail(diag_error(ev->diags, decl->span, "No block gives %s", decl->address.ptr),
                    "This module expects it from a caller, but is being run by itself.");
        *arguments = (Arguments){.value = &value_error};
        return false;
    }
    size_t first = ev->diags->count;
    bool ok = arguments_eval(ev, block->installed->config, block->body, decl->span, arguments);
    for (size_t i = first; block->is_implied && i < ev->diags->count; i++)
        diag_hint(ev->diags->items[i],
                  "It is a setting of the provider, so add provider \"%s\" { ... }",
                  strrchr(block->installed->source.ptr, '/') + 1);
    return ok;
}
