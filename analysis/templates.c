/* Follows templatefile into its template, with the types of the variables that it passes. */
#include "analysis/inference.h"

#include "base/path.h"
#include "base/suggest.h"
#include "config/files.h"
#include "parser/calls.h"
#include "parser/parse.h"

typedef struct {
    const Expr *expr; /* NULL if the file cannot be read */
    Diags mistakes;   /* of syntax */
} Template;

static void release_template(void *template)
{
    diags_clear(&((Template *)template)->mistakes);
}

/* Reading a pipe would leave nothing for the plan. */
static const Source *read_regular_file(Arena *arena, const LoadOptions *options, const char *name)
{
    LoadOptions narrowed = *options;
    narrowed.overlay_only |=
        !g_file_test(files_on_disk(arena, options, name), G_FILE_TEST_IS_REGULAR);
    return files_read(arena, &narrowed, name);
}

static const Template *template_named(Analysis *analysis, const char *name, bool prov)
{
    Arena *arena = analysis->arena;
    const char *key = str_printf(arena, "%d%s", prov, name).ptr;
    Template *template = g_hash_table_lookup(analysis->templates, key);
    if (template)
        return template;

    template = ARENA_NEW(arena, Template);
    arena_defer(arena, release_template, template);
    g_hash_table_insert(analysis->templates, (char *)key, template);
    const Source *source = read_regular_file(arena, &analysis->config->options, name);
    if (source)
        template->expr = parse_template(arena, source, prov, &template->mistakes);
    diags_soften(&template->mistakes);
    return template;
}

/* As Config.files has it, or NULL. */
static const char *file_name(const Analysis *analysis, const Value *value)
{
    const char *path = value_as_path(analysis->arena, value);
    if (!path)
        return NULL;
    Str name = path_join(analysis->arena, STR("."), str_of(path));
    const char *folder = analysis->config->options.folder;
    bool is_within = folder && folder[0] == '/' && str_starts_with(name, str_of(folder)) &&
                     name.ptr[strlen(folder)] == '/';
    return is_within ? name.ptr + strlen(folder) + 1 : name.ptr;
}

static void find_file(Analysis *analysis, TemplateCall *call)
{
    const Expr *path = call->call->call.arguments[0];
    call->name = file_name(analysis, analysis_evaluate(analysis, analysis->validated, call->decl,
                                                       call->bindings, path));
    call->is_fixed = call->name != NULL;
    if (!call->is_fixed)
        call->name = file_name(analysis, analysis_evaluate(analysis, analysis_preview(analysis),
                                                           call->decl, call->bindings, path));
}

typedef struct {
    const Type *variables;
    Diags *diags;
    Span shell_text; /* the last that was reported */
} NameCheck;

static void warn_of_unknown_variable(void *context, const Reference *reference)
{
    NameCheck *check = context;
    Name name = reference->root;
    if (reference_continues_shell_text(reference, &check->shell_text))
        return;
    Diag *diag = diag_warning(check->diags, name.span, "Unknown template variable");
    diag_detail(diag, "The call that renders this template does not pass \"%.*s\".",
                STR_ARG(name.text));
    Suggestion suggestion = suggest_for(name.text);
    for (size_t i = 0; i < check->variables->count; i++)
        suggest_offer(&suggestion, check->variables->members[i].name);
    suggest_hint(&suggestion, diag, name.span);
}

static void infer_file(const Inference *caller, const TemplateCall *call, const Template *template)
{
    const Type *variables = call->variables;
    Inference inner = inference_new(caller->analysis, caller->arena, NULL, NULL);
    inner.observer = caller->observer;
    inner.diags = caller->diags;
    inner.conditions = caller->conditions;
    if (variables->kind == TYPE_MAP)
        inner.unbound = variables->element;
    for (size_t i = 0; variables->kind == TYPE_OBJECT && i < variables->count; i++)
        inference_bind(&inner, variables->members[i].name, variables->members[i].type);

    Diags *diags = inner.diags;
    size_t first = diags ? diags->count : 0;
    if (diags)
        diags_append(diags, &template->mistakes);
    if (diags && variables->kind == TYPE_OBJECT)
        references_walk(template->expr, inner.bindings, warn_of_unknown_variable,
                        &(NameCheck){.variables = variables, .diags = diags});
    /* A template that is one interpolation gives that value as it is. */
    infer_escaping(&inner, template->expr);
    for (size_t i = first; diags && i < diags->count; i++)
        diag_related(diags->items[i], call->call->span, "the template is rendered here");
}

void infer_template_call(Inference *inference, const Expr *expr, const Type *variables)
{
    Analysis *analysis = inference->analysis;
    if (!inference->is_recording) {
        type_forget(inference, variables);
        return;
    }
    TemplateCall call = {.call = expr,
                         .decl = inference->decl,
                         .bindings = inference->bindings,
                         .variables = variables};
    if (expr_calls(expr, "templatefile"))
        find_file(analysis, &call);
    const Template *template =
        call.name ? template_named(analysis, call.name, expr->in_prov) : NULL;
    call.template = template ? template->expr : NULL;
    ARENA_APPEND(analysis->arena, analysis->template_calls, analysis->template_call_count, call);

    if (call.template)
        infer_file(inference, &call, template);
    /* A module that is passed as the variables has its outputs read by their bare names. */
    if (!call.is_fixed || !call.template || call.template->kind == EXPR_ERROR ||
        type_module(inference, variables))
        type_forget(inference, variables);
}
