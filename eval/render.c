/* templatefile and templatestring. */
#include "eval/pass.h"

#include "base/suggest.h"
#include "parser/parse.h"
#include "value/convert.h"

typedef struct {
    Source *source;
    const Expr *expr;
    bool parses;
    Diags diags; /* the parser's, repeated at each use */
} Template;

static void release_template(void *template)
{
    diags_clear(&((Template *)template)->diags);
}

/* Parses a text once for each name and dialect. A file that changed is parsed again. */
static const Template *template_of(Host *host, const char *name, Str text, bool prov)
{
    if (!host->templates)
        host->templates = str_table_new(host->arena);
    g_autoptr(GString) identity = g_string_new(prov ? "$" : " ");
    str_append(identity, (Str){name, strlen(name) + 1});
    str_append(identity, text);
    Str key = {identity->str, identity->len};
    Template *template = g_hash_table_lookup(host->templates, &key);
    if (template)
        return template;

    template = ARENA_NEW(host->arena, Template);
    arena_defer(host->arena, release_template, template);
    template->source = source_new(host->arena, name, text);
    template->expr = parse_template(host->arena, template->source, prov, &template->diags);
    template->parses = template->diags.error_count == 0;
    key = str_copy(host->arena, key);
    g_hash_table_insert(host->templates, arena_copy(host->arena, &key, sizeof key), template);
    return template;
}

static void advise_missing_variable(Pass *pass, Diag *diag, const Reference *reference)
{
    Str name = reference->root.text;
    Suggestion suggestion = suggest_for(name);
    for (const Binding *binding = pass->bindings; binding; binding = binding->outer)
        suggest_offer(&suggestion, binding->name);
    if (!pass->secret && suggest_hint(&suggestion, diag, reference->root.span))
        return;
    if (reference->in_angle)
        diag_hint(diag, "Add it to the variables, or write $$< for the text $<.");
    else if (reference->kind == REFERENCE_BARE)
        diag_hint(diag, "Add it to the variables, or write $${%.*s} for the text ${%.*s}.",
                  STR_ARG(name), STR_ARG(name));
    else
        diag_hint(diag, "Pass the value in: { %.*s = %.*s }", STR_ARG(reference->name),
                  STR_ARG(span_text(reference->span)));
}

typedef struct {
    Pass *pass;
    Span shell_text; /* the last that was reported */
} NameCheck;

static void fail_missing_variable(void *context, const Reference *reference)
{
    NameCheck *check = context;
    Pass *pass = check->pass;
    if (reference_continues_shell_text(reference, &check->shell_text))
        return;
    Diag *diag = pass_fail(pass, reference->root.span, NULL, "Unknown template variable",
                           "A template sees only the variables that its call gives it, and "
                           "\"%.*s\" is not among them.",
                           STR_ARG(reference->root.text));
    if (diag)
        advise_missing_variable(pass, diag, reference);
}

/* Evaluates with `variables` as the only names. */
static const Value *evaluate(Pass *pass, const Function *function, const Expr *expr,
                             const Value *variables)
{
    const Binding *outer = pass->bindings;
    Binding *names = ARENA_ARRAY(pass->arena, Binding, variables->length);
    pass->bindings = NULL;
    pass->within = function;
    for (size_t i = 0; i < variables->length; i++)
        pass_bind(pass, &names[i], variables->keys[i],
                  value_add_marks(pass->arena, variables->items[i], value_marks(variables)));

    size_t failures = pass->failures;
    references_walk(expr, pass->bindings, fail_missing_variable, &(NameCheck){pass});
    const Value *result = pass->failures == failures ? pass_eval(pass, expr) : NULL;

    pass_unbind(pass, variables->length);
    pass->within = NULL;
    pass->bindings = outer;
    return pass->failures == failures ? result : NULL;
}

static const Value *parse_and_evaluate(Call *call, const char *name, Str text)
{
    const Rendering *rendering = call->context;
    Pass *pass = rendering->pass;
    const Template *template = template_of(call->host, name, text, rendering->call->in_prov);
    if (!pass->muted)
        diags_append(pass->ev->diags, &template->diags);
    if (template->parses)
        return evaluate(pass, call->function, template->expr, call->given[1]);
    pass->failures++;
    return NULL;
}

/* An error in a template shows the template's line, so one whose text or name is sensitive is
 * rendered muted and unobserved. */
static const Value *render_privately(Call *call, const char *name, Str text)
{
    Pass *pass = ((const Rendering *)call->context)->pass;
    Pass before = *pass;
    pass->muted = true;
    pass->observer = NULL;
    const Value *result = parse_and_evaluate(call, name, text);
    pass->muted = before.muted;
    pass->observer = before.observer;
    pass->failures = before.failures;
    return result ? result
                  : arg_fail(call, 0,
                             "the template has an error, which is not shown because the "
                             "template is sensitive");
}

static const Value *render_openly(Call *call, const char *name, Str text)
{
    const Rendering *rendering = call->context;
    Diags *diags = rendering->pass->ev->diags;
    size_t first = diags->count;
    const Value *result = parse_and_evaluate(call, name, text);
    for (size_t i = first; i < diags->count; i++)
        diag_related(diags->items[i], rendering->call->span, "the template is rendered here");
    /* The failure has been counted, and the call itself has no more to say. */
    return result ? result : pass_unknown(rendering->pass);
}

static bool check_variables(Call *call)
{
    const Value *variables = call->args[1];
    if (!type_is_mapping(variables->type))
        return arg_fail(call, 1, "the variables must be an object or a map, such as {}");
    for (size_t i = 0; i < variables->length; i++) {
        if (!is_identifier(variables->keys[i]))
            return arg_fail(call, 1, "%s cannot be a variable, since it is not a name",
                            call_quote(call, variables->keys[i]));
    }
    return true;
}

const Value *render_template(Call *call)
{
    bool from_file = call->function->form == FORM_TEMPLATEFILE;
    Pass *pass = ((const Rendering *)call->context)->pass;
    if (!value_is_known(call->args[0]) || !value_is_known(call->args[1]))
        return value_add_marks(call->arena, pass_unknown(pass), value_marks(call->args[0]));
    if (!from_file && call->given[0]->type->kind != TYPE_STRING)
        return arg_fail(call, 0, "the template must be a string");
    Str text = arg_string(call, 0);
    if (!check_variables(call) || (from_file && !arg_file_text(call, 0, &text)))
        return NULL;

    const char *name = from_file ? str_copy(call->arena, arg_string(call, 0)).ptr : "<template>";
    bool private = value_is_sensitive(pass_guard(pass, call->given[0]));
    const Value *result = (private ? render_privately : render_openly)(call, name, text);
    if (result && value_is_null(result))
        return call_fail(call, "the template's result is null");
    if (!result || from_file)
        return result;
    const Value *string = value_convert(call->arena, result, &type_string, NULL);
    return string ? string : call_fail(call, "the template's result is not a string");
}
