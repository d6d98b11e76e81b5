#include "engine/provider_settings.h"

#include "engine/ephemeral.h"
#include "engine/proposal.h"

const ProviderSettings *provider_settings_in(Arena *arena, const ModuleTree *tree,
                                             const Decl *provider)
{
    /* A module with a provider block has no count or for_each. */
    const ModuleInstances *instances =
        tree && provider ? module_tree_instances(tree, provider->module) : NULL;
    const Value *value = instances && instances->count
                             ? module_tree_slot(instances->items[0], provider)->value
                             : NULL;
    if (!value || !value_is_known(value))
        return NULL;
    ProviderSettings settings = {
        .address = provider->address,
        .arguments = {.schema = provider->provider.installed->config,
                      .body = provider->provider.body,
                      .span = provider->span,
                      .value = value},
    };
    return arena_copy(arena, &settings, sizeof settings);
}

/* Going backwards, each declaration is met before those that it needs. */
static bool *find_sources_of_settings(Arena *arena, const Config *config)
{
    bool *is_source = ARENA_ARRAY(arena, bool, config->decl_count);
    for (size_t i = config->decl_count; i-- > 0;) {
        const Decl *decl = config->decls[i];
        is_source[i] = decl->kind == DECL_PROVIDER || (is_source[i] && decl->kind != DECL_RESOURCE);
        for (size_t j = 0; is_source[i] && j < decl->need_count; j++)
            is_source[decl->needs[j].decl->order] = true;
    }
    return is_source;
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

/* What fails here is left to the recorded scope, and reported only if settings stay unknown. */
static bool evaluate_anew(RecordedScope *recorded, ModuleInstance *instance, const Decl *decl)
{
    RecordedSettings *settings = (RecordedSettings *)recorded;
    ModuleTree *tree = instance->tree;
    if (!settings->is_read_anew[decl->order] || decl->kind == DECL_CHECK)
        return false;
    Diags *usual = tree->diags;
    tree->diags = &settings->problems;
    tree->opens_ephemeral = true;
    bool ok =
        decl->kind == DECL_DATA ? read_block(instance, decl) : module_tree_evaluate(instance, decl);
    tree->opens_ephemeral = false;
    tree->diags = usual;
    arena_reset(tree->scratch);
    return ok;
}

static bool is_known(const ProviderSettings *settings)
{
    return settings && value_is_wholly_known(settings->arguments.value);
}

const ProviderSettings *recorded_settings_of(RecordedSettings *settings, const ModuleTree *tree,
                                             const Decl *provider, Arena *arena, Diags *diags)
{
    const ProviderSettings *found = provider_settings_in(arena, tree, provider);
    if (is_known(found))
        return found;
    const Run *run = settings->recorded.run;
    if (!settings->is_read_anew) {
        settings->is_read_anew = find_sources_of_settings(run->arena, run->config);
        settings->recorded.evaluate_anew = evaluate_anew;
    }
    found = provider_settings_in(arena, recorded_scope_root(&settings->recorded)->tree, provider);
    if (is_known(found))
        return found;

    diags_append(diags, &settings->problems);
    if (settings->problems.error_count == 0) {
        Diag *diag = diag_error(diags, provider->span, "The provider's settings are not known yet");
        diag_detail(diag, "%s is needed now, but rests on something that is not in the state.",
                    provider->address.ptr);
        diag_hint(diag, "Apply that first, with -target.");
    }
    return NULL;
}

void recorded_settings_close(RecordedSettings *settings)
{
    ephemeral_close_all(settings->recorded.tree);
    diags_clear(&settings->problems);
}

void provider_report_missing(Diags *diags, Span span, Str source)
{
    diag_hint(diag_error(diags, span, "The provider %.*s is not installed", STR_ARG(source)),
              "Run \"hclrun init\".");
}
