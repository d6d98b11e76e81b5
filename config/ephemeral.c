#include "config/ephemeral.h"

#include "config/load/loader.h"
#include "config/names.h"

bool ephemeral_reference(const Module *module, const Reference *reference)
{
    const Decl *decl = names_find(module, reference);
    const Decl *output = decl && decl->kind == DECL_CALL
                             ? module_find(decl->called, DECL_OUTPUT, STR(""), reference->attribute)
                             : NULL;
    return output ? output->ephemeral : decl && decl->ephemeral;
}

typedef struct {
    const Module *module;
    bool found;
} Search;

static void look_at(void *context, const Reference *reference)
{
    Search *search = context;
    search->found = search->found || ephemeral_reference(search->module, reference);
}

static bool leads_to_ephemeral(const Module *module, const Expr *expr)
{
    Search search = {module};
    if (module->has_ephemeral)
        references_walk(expr, NULL, look_at, &search);
    return search.found;
}

static void set_ephemeral(const Decl *decl)
{
    Module *module = (Module *)decl->module;
    module->decls[decl->slot]->ephemeral = module->has_ephemeral = true;
}

void ephemeral_spread(const Config *config)
{
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (decl->ephemeral ||
            (decl->kind == DECL_LOCAL && leads_to_ephemeral(decl->module, decl->local)))
            set_ephemeral(decl);
        if (decl->ephemeral && decl->kind == DECL_OUTPUT && decl->module->call)
            set_ephemeral(decl->module->call);
    }
}

typedef struct {
    Evaluator *ev;
    const Module *module;
    const char *place;
    bool ok;
} Refusal;

static void refuse_item(void *context, const Expr *item)
{
    Refusal *refusal = context;
    refusal->ok &= ephemeral_refuse(refusal->ev, refusal->module, item, refusal->place);
}

bool ephemeral_refuse(Evaluator *ev, const Module *module, const Expr *expr, const char *place)
{
    if (!leads_to_ephemeral(module, expr))
        return true;
    /* Item by item, so that a sensitive one is not taken for its neighbour's. */
    if (expr->kind == EXPR_TUPLE || expr->kind == EXPR_OBJECT) {
        Refusal refusal = {ev, module, place, true};
        expr_each_child(expr, refuse_item, &refusal);
        return refusal.ok;
    }
    /* Callers have evaluated it, so it fails here only for want of a dynamic block's iterator. */
    Diags dropped = {0};
    const Value *value = eval_expr(&(Evaluator){ev->arena, &dropped, ev->host, ev->scope}, expr);
    diags_clear(&dropped);
    if (!value_has_sensitive(value) && !value_is_error(value))
        return true;

    Diag *diag = diag_error(ev->diags, expr->span, "Ephemeral value where it would be kept");
    diag_detail(diag, "%s cannot take one, since it could end up in a saved plan or the state.",
                place);
    diag_hint(diag, "Use it in a provisioner or a connection, or pass it on through variables and "
                    "module outputs that say ephemeral = true.");
    return false;
}

static bool refuse_in_body(Evaluator *ev, const Module *module, const Body *body)
{
    bool ok = true;
    for (size_t i = 0; i < body->attribute_count; i++)
        ok &= ephemeral_refuse(ev, module, body->attributes[i].value, "A resource's argument");
    for (size_t i = 0; i < body->block_count; i++)
        ok &= refuse_in_body(ev, module, &body->blocks[i].body);
    return ok;
}

bool ephemeral_refuse_arguments(Evaluator *ev, const Decl *resource)
{
    return refuse_in_body(ev, resource->module, resource->resource->body);
}
