#include "views/relevant.h"

#include "config/names.h"
#include "engine/module_tree.h"
#include "eval/traversal.h"

/* An expression, and the module instance in which it is written. */
typedef struct {
    const Expr *expr;
    const Module *module;
    Address instance;
} Lead;

typedef struct {
    Arena *arena;
    GHashTable *seen; /* by address: declarations that were followed, and attributes found */
    Lead *leads;      /* a queue, since a chain of locals may be as long as the configuration */
    size_t lead_count;
    Lead current;
    RelevantAttribute *found;
    size_t found_count;
} Search;

static bool is_new(Search *search, const Address *instance, Str name)
{
    Str key = str_printf(search->arena, "%.*s %.*s",
                         STR_ARG(address_module(search->arena, instance)), STR_ARG(name));
    return g_hash_table_add(search->seen, arena_copy(search->arena, &key, sizeof key));
}

static void add_lead(Search *search, const Expr *expr, const Module *module, Address instance)
{
    instance.depth = module->depth;
    if (expr)
        ARENA_APPEND(search->arena, search->leads, search->lead_count,
                     ((Lead){expr, module, instance}));
}

static void add_body(Search *search, const Body *body, const Module *module, Address instance)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        add_lead(search, body->attributes[i].value, module, instance);
    for (size_t i = 0; i < body->block_count; i++)
        add_body(search, &body->blocks[i].body, module, instance);
}

static void follow(Search *search, const Decl *decl, Address instance)
{
    const Module *module = decl->module;
    if (!is_new(search, &instance, decl->address))
        return;
    if (decl->kind == DECL_LOCAL) {
        add_lead(search, decl->local, module, instance);
    } else if (decl->kind == DECL_OUTPUT) {
        add_lead(search, decl->output.value, module, instance);
    } else if (decl->kind == DECL_VARIABLE && decl->variable.argument) {
        add_lead(search, decl->variable.argument, module->parent, instance);
        add_lead(search, module->call->count, module->parent, instance);
        add_lead(search, module->call->for_each, module->parent, instance);
    } else if (decl_is_resource(decl)) {
        add_body(search, decl->resource->body, module, instance);
        add_lead(search, decl->count, module, instance);
        add_lead(search, decl->for_each, module, instance);
    }
}

static void add_attribute(Search *search, const Traversal *traversal)
{
    Arena *arena = search->arena;
    size_t keyed = traversal->step_count && traversal->steps[0]->kind == EXPR_INDEX;
    const Expr *instance =
        traversal->step_count > keyed ? expr_base(traversal->steps[keyed]) : traversal->whole;
    Str module = address_module(arena, &search->current.instance);

    RelevantAttribute found = {
        .resource = str_printf(arena, "%.*s%s%s", STR_ARG(module), module.len ? "." : "",
                               traversal_text(arena, instance).ptr),
    };
    for (size_t i = keyed; i < traversal->step_count; i++) {
        const Expr *step = traversal->steps[i];
        ARENA_APPEND(arena, found.path.steps, found.path.count,
                     step->kind == EXPR_INDEX ? step->index.key->literal
                                              : value_string(arena, step->attribute.name.text));
    }
    ARENA_APPEND(arena, search->found, search->found_count, found);
}

static void visit(void *context, const Traversal *traversal)
{
    Search *search = context;
    const Decl *decl = names_find(search->current.module, &traversal->reference);
    if (decl && !decl_is_resource(decl))
        follow(search, decl, search->current.instance);
    else if (decl && is_new(search, &search->current.instance,
                            str_printf(search->arena, "= %s",
                                       traversal_text(search->arena, traversal->whole).ptr)))
        add_attribute(search, traversal);
}

/* No state holds a called module's outputs, so Terraform counts them all as changing. */
static void follow_module_outputs(Search *search, const Config *config, Address instance)
{
    const Module *module = config->root;
    for (uint32_t i = 0; module && i < instance.depth; i++) {
        const Decl *call = module_find(module, DECL_CALL, STR(""), instance.modules[i].name);
        module = call ? call->called : NULL;
    }
    for (size_t i = 0; module && i < module->decl_count; i++) {
        if (module->decls[i]->kind == DECL_OUTPUT)
            follow(search, module->decls[i], instance);
    }
}

const RelevantAttribute *relevant_attributes(Arena *arena, const Plan *plan, const Config *config,
                                             size_t *count)
{
    Search search = {arena, str_table_new(arena)};
    for (size_t i = 0; i < plan->change_count && !plan->refresh_only; i++) {
        const Change *change = &plan->changes[i];
        const Decl *decl = change->action == ACTION_NONE ? NULL : decl_at(config, &change->address);
        if (decl)
            follow(&search, decl, change->address);
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        const Decl *decl = module_find(config->root, DECL_OUTPUT, STR(""), plan->outputs[i].name);
        if (decl && plan->outputs[i].action != ACTION_NONE)
            follow(&search, decl, (Address){0});
    }
    for (size_t i = 0; i < plan->module_count; i++)
        follow_module_outputs(&search, config, plan->modules[i]);

    for (size_t i = 0; i < search.lead_count; i++) {
        search.current = search.leads[i];
        traversals_walk(arena, search.current.expr, visit, &search);
    }
    *count = search.found_count;
    return search.found;
}
