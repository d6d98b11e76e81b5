#include "views/explain/subject.h"

#include "base/suggest.h"
#include "parser/parse.h"
#include "views/explain/trace.h"

bool address_leads_to_output(const Config *config, const Address *address)
{
    const Decl *call = address->depth == 1 && address->type.len && !decl_at(config, address)
                           ? module_find(config->root, DECL_CALL, STR(""), address->modules[0].name)
                           : NULL;
    if (!call)
        return false;
    bool lacks_key = call->for_each && address->modules[0].key.kind == KEY_NONE;
    Str first = address->is_data ? STR("data") : address->type;
    Str second = address->is_data ? address->type : address->name;
    return module_find(call->called, DECL_OUTPUT, STR(""), lacks_key ? second : first);
}

bool subject_is_address(Arena *arena, Str text, Address *address)
{
    Diags ignored = {0};
    text = str_trim(text);
    bool valid = !str_starts_with(text, STR("(")) && !str_starts_with(text, STR("output.")) &&
                 address_parse(arena, text, address, &ignored);
    diags_clear(&ignored);
    return valid;
}

typedef struct {
    Scope base;
    ModuleInstance *root;
    ModuleScope names;
} SubjectScope;

static void report_no_output(const Module *root, const Reference *reference, Diags *diags)
{
    Suggestion suggestion = suggest_for(reference->name);
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == DECL_OUTPUT)
            suggest_offer(&suggestion, root->decls[i]->name);
    }
    suggest_hint(&suggestion,
                 diag_error(diags, reference->span, "The root module has no output \"%.*s\"",
                            STR_ARG(reference->name)),
                 reference->name_span);
}

static const Value *resolve(Scope *base, Evaluator *ev, const Reference *reference)
{
    SubjectScope *scope = (SubjectScope *)base;
    const Decl *decl = decl_referred_to(scope->root->module, reference);
    if (!decl && reference->kind == REFERENCE_RESOURCE && str_is(reference->type, "output")) {
        report_no_output(scope->root->module, reference, ev->diags);
        return &value_error;
    }
    if (!decl || decl->kind != DECL_OUTPUT)
        return scope->names.base.resolve(&scope->names.base, ev, reference);

    /* Only a plan evaluates the root module's outputs. */
    const Value *planned = module_tree_slot(scope->root, decl)->value;
    return planned ? planned
                   : output_eval(&(Evaluator){.arena = ev->arena,
                                              .diags = ev->diags,
                                              .host = ev->host,
                                              .scope = &scope->names.base},
                                 decl);
}

Scope *subject_scope(Arena *arena, ModuleInstance *root)
{
    SubjectScope *scope = ARENA_NEW(arena, SubjectScope);
    *scope = (SubjectScope){
        .base = {.resolve = resolve}, .root = root, .names = module_tree_scope(root)};
    return &scope->base;
}

typedef struct {
    Evaluator *ev;
    const Module *root;
} NameCheck;

static void check_reference(void *context, const Reference *reference)
{
    const NameCheck *check = context;
    if (!decl_referred_to(check->root, reference))
        check->ev->scope->resolve(check->ev->scope, check->ev, reference);
}

const Expr *subject_parse(Evaluator *ev, const Module *root, const Source *source, bool prov)
{
    size_t errors = ev->diags->error_count;
    const Expr *expr = parse_expression(ev->arena, source, prov, ev->diags);
    if (ev->diags->error_count == errors)
        references_walk(expr, NULL, check_reference, &(NameCheck){ev, root});
    return ev->diags->error_count == errors ? expr : NULL;
}
