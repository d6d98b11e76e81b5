#include "engine/provider_settings.h"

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

static bool is_known(const ProviderSettings *settings)
{
    return settings && value_is_wholly_known(settings->arguments.value);
}

const ProviderSettings *recorded_settings_of(FreshScope *scope, const ModuleTree *tree,
                                             const Decl *provider, Arena *arena, Diags *diags)
{
    const ProviderSettings *found = provider_settings_in(arena, tree, provider);
    if (is_known(found))
        return found;
    found = provider_settings_in(arena, recorded_scope_root(&scope->recorded)->tree, provider);
    if (is_known(found))
        return found;

    diags_append(diags, &scope->problems);
    if (scope->problems.error_count == 0) {
        Diag *diag = diag_error(diags, provider->span, "The provider's settings are not known yet");
        diag_detail(diag, "%s is needed now, but rests on something that is not in the state.",
                    provider->address.ptr);
        diag_hint(diag, "Apply that first, with -target.");
    }
    return NULL;
}

void provider_report_missing(Diags *diags, Span span, Str source)
{
    diag_hint(diag_error(diags, span, "The provider %.*s is not installed", STR_ARG(source)),
              "Run \"hclrun init\".");
}
