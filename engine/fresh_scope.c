#include "engine/fresh_scope.h"

#include "engine/ephemeral.h"
#include "engine/proposal.h"
#include "engine/provider_settings.h"

/* Marks what the marked declarations need, up to the nearest resources. Going backwards, each
 * declaration is met before those that it needs. */
static void mark_needs(const Config *config, bool *marked)
{
    for (size_t i = config->decl_count; i-- > 0;) {
        const Decl *decl = config->decls[i];
        for (size_t j = 0; marked[i] && j < decl->need_count; j++) {
            const Decl *need = decl->needs[j].decl;
            marked[need->order] |= need->kind != DECL_RESOURCE;
        }
    }
}

static bool *find_fresh(Arena *arena, const Config *config, FreshPurpose purpose)
{
    bool *marked = ARENA_ARRAY(arena, bool, config->decl_count);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        marked[i] = purpose == FOR_PROVIDERS
                        ? decl->kind == DECL_PROVIDER
                        : decl->kind == DECL_RESOURCE && resource_has_destroy_steps(decl->resource);
    }
    mark_needs(config, marked);
    if (purpose == FOR_PROVIDERS)
        return marked;
    /* What the steps of a removed block need is not kept track of. */
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        marked[i] = decl->kind == DECL_EPHEMERAL && (marked[i] || decl->module->removed_count);
    }
    mark_needs(config, marked);
    return marked;
}

/* NULL if it cannot be read now. */
static const Value *read_instance(ModuleInstance *instance, const Decl *decl, InstanceKey key)
{
    ModuleTree *tree = instance->tree;
    const Resource *resource = decl->resource;
    ModuleScope scope = module_tree_block_scope(tree->scratch, instance, decl, key);
    Evaluator ev = module_tree_evaluator(instance, &scope);
    Address address = module_tree_address(instance, decl, key);
    ProviderCall call = {
        .operation = PROVIDER_READ_DATA,
        .address = &address,
        .type = resource->descriptor,
        .settings = provider_settings_in(ev.arena, tree, resource->provider),
        .arena = ev.arena,
        .diags = ev.diags,
    };
    if ((resource->provider && !call.settings) ||
        !resource_arguments_eval(&ev, decl, &call.config) ||
        !value_is_wholly_known(call.config.value))
        return NULL;
    call.proposed = proposal_make(&ev, resource, &call.config, NULL, NULL);
    provider_perform(&call, tree->run->interrupt_fd);
    return call.result ? module_tree_keep(tree, proposal_mark(ev.arena, resource->schema,
                                                              call.result, call.config.value))
                       : NULL;
}

static bool read_block(ModuleInstance *instance, const Decl *decl)
{
    if (decl->resource->external || !module_tree_expand(instance, decl))
        return false;
    const Expansion *expansion = &module_tree_slot(instance, decl)->expansion;
    const Value **values = ARENA_ARRAY(instance->tree->run->arena, const Value *, expansion->count);
    for (size_t i = 0; i < expansion->count; i++) {
        values[i] = read_instance(instance, decl, expansion_key(expansion, i));
        if (!values[i])
            return false;
    }
    module_tree_set_resource(instance, decl, values);
    return true;
}

/* What fails here is left to the recorded scope. */
static bool evaluate_anew(RecordedScope *recorded, ModuleInstance *instance, const Decl *decl)
{
    FreshScope *scope = (FreshScope *)recorded;
    ModuleTree *tree = instance->tree;
    if (!scope->is_fresh)
        scope->is_fresh = find_fresh(tree->run->arena, tree->run->config, scope->purpose);
    if (!scope->is_fresh[decl->order] || decl->kind == DECL_CHECK)
        return false;
    Diags *usual = tree->diags;
    tree->diags = &scope->problems;
    tree->opens_ephemeral = true;
    bool ok =
        decl->kind == DECL_DATA ? read_block(instance, decl) : module_tree_evaluate(instance, decl);
    tree->opens_ephemeral = false;
    tree->diags = usual;
    arena_reset(tree->scratch);
    return ok;
}

FreshScope fresh_scope(RecordedScope recorded, FreshPurpose purpose)
{
    recorded.evaluate_anew = evaluate_anew;
    return (FreshScope){.recorded = recorded, .purpose = purpose};
}

void fresh_scope_close(FreshScope *scope)
{
    ephemeral_close_all(scope->recorded.tree);
    diags_clear(&scope->problems);
}
