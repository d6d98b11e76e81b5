/* A module's source and version are needed while loading. They may use locals, and variables that
 * are declared const, which are evaluated here on demand. */
#include "config/evaluate.h"
#include "config/inputs.h"
#include "config/load/loader.h"

/* Evaluation recurses through each local, and nobody builds a path from a longer chain. */
enum {
    MAX_EARLY_DEPTH = 16
};

typedef struct {
    Loader *loader;
    Host host;
    Span needed_by;
    GHashTable *values; /* by declaration */
    int depth;
} Early;

static const Value *value_of(void *context, const Decl *decl);

static const Value *eval_in(Early *early, const Module *module, const Expr *expr, const Type *type)
{
    ModuleScope scope = module_scope(module, STR(""), value_of, early);
    Evaluator ev = {early->loader->arena, early->loader->diags, &early->host, &scope.base};
    return eval_as(&ev, expr, type, "a module's source or version");
}

static const Value *refuse(Early *early, const Decl *decl, const char *why)
{
    Diag *diag =
        diag_error(early->loader->diags, early->needed_by, "Module source is not constant");
    diag_detail(diag, "Modules are loaded before anything runs, and %s %s.", decl->address.ptr,
                why);
    return &value_error;
}

static const Value *variable_value(Early *early, const Decl *decl)
{
    const Variable *variable = &decl->variable;
    if (!variable->constant)
        return refuse(early, decl, "is not declared with const = true");
    if (!decl->module->parent) {
        Loader *loader = early->loader;
        const Value *value = inputs_early(loader->arena, loader->config, decl, loader->diags);
        return value ? value : refuse(early, decl, "has no default, and is given no value");
    }

    Evaluator ev = {early->loader->arena, early->loader->diags};
    const Expr *argument = variable->argument;
    return variable_accept(
        &ev, decl, argument ? eval_in(early, decl->module->parent, argument, &type_dynamic) : NULL,
        argument ? argument->span : NO_SPAN);
}

static const Value *value_of(void *context, const Decl *decl)
{
    Early *early = context;
    const Value *value = g_hash_table_lookup(early->values, decl);
    if (value)
        return value;

    if (++early->depth > MAX_EARLY_DEPTH)
        value = refuse(early, decl, "is part of a cycle, or of a chain of more than 16 values");
    else if (decl->kind == DECL_LOCAL)
        value = eval_in(early, decl->module, decl->local, &type_dynamic);
    else if (decl->kind == DECL_VARIABLE)
        value = decl->broken ? &value_error : variable_value(early, decl);
    else
        value = refuse(early, decl, "has no value then");
    early->depth--;
    g_hash_table_insert(early->values, (Decl *)decl, (Value *)value);
    return value;
}

Str module_call_constant(Loader *loader, const Decl *call, const char *name)
{
    const Attribute *attribute = body_attribute(&call->block->body, name);
    if (!attribute)
        return STR("");

    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Early *early = ARENA_NEW(loader->arena, Early);
    *early = (Early){loader,
                     {loader->arena, PHASE_VALIDATE, loader->config->options.folder},
                     attribute->value->span,
                     values};
    const Value *value = eval_in(early, call->module, attribute->value, &type_string);
    if (value_is_error(value))
        return (Str){0};
    if (!value_is_known(value) || value_is_sensitive(value))
        diag_detail(diag_error(loader->diags, early->needed_by, "Invalid module %s", name),
                    "It may be neither sensitive nor known only after apply.");
    return value_is_present(value) ? value_text(value) : STR("");
}
