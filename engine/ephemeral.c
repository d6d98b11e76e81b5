#include "engine/ephemeral.h"

#include "engine/proposal.h"
#include "engine/provider_settings.h"

#include <time.h>

/* One open instance. */
struct Lease {
    const Decl *decl;
    Str address;
    const ProviderSettings *settings;
    const ProviderRecord *record;
    int64_t renew_at; /* or 0 */
    Lease *older;
};

static void keep_lease(ModuleInstance *instance, const Decl *decl, const ProviderCall *call,
                       Str address)
{
    ModuleTree *tree = instance->tree;
    Arena *arena = tree->run->arena;
    Lease lease = {
        .decl = decl,
        .address = str_copy(arena, address),
        .settings = provider_settings_in(arena, tree, decl->resource->provider),
        .record = provider_record_copy(arena, call->result_record),
        .renew_at = call->renew_at,
        .older = tree->leases,
    };
    tree->leases = arena_copy(arena, &lease, sizeof lease);
}

static const Value *open_with(Evaluator *ev, ModuleInstance *instance, const Decl *decl,
                              Str address)
{
    const Resource *resource = decl->resource;
    ProviderCall call = {
        .operation = PROVIDER_OPEN,
        .type = resource->descriptor,
        .settings = provider_settings_in(ev->arena, instance->tree, resource->provider),
        .arena = ev->arena,
        .diags = ev->diags,
    };
    if (!resource_arguments_eval(ev, decl, &call.config))
        return NULL;
    if (!call.settings || !value_is_wholly_known(call.config.value))
        return value_unknown(ev->arena, resource->schema->type);
    provider_perform(&call, instance->tree->run->interrupt_fd);
    if (!call.result)
        return NULL;
    keep_lease(instance, decl, &call, address);
    return proposal_mark(ev->arena, resource->schema, call.result, call.config.value);
}

static Str instance_address(Arena *arena, const ModuleInstance *instance, const Decl *decl,
                            InstanceKey key)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*s%sephemeral.%.*s.%.*s", STR_ARG(instance->text),
                    instance->parent ? "." : "", STR_ARG(decl->resource->type),
                    STR_ARG(decl->name));
    key_append(text, key);
    return str_take(arena, text);
}

/* NULL after an error. */
static const Value *open_instance(ModuleInstance *instance, const Decl *decl, InstanceKey key)
{
    ModuleTree *tree = instance->tree;
    const Lifecycle *lifecycle = &decl->resource->lifecycle;
    ModuleScope scope = module_tree_block_scope(tree->scratch, instance, decl, key);
    Evaluator ev = module_tree_evaluator(instance, &scope);
    Str address = instance_address(tree->scratch, instance, decl, key);
    size_t first_diag = tree->diags->count;

    const Value *value = resource_conditions_hold(&ev, &lifecycle->preconditions, false,
                                                  "Resource precondition failed")
                             ? open_with(&ev, instance, decl, address)
                             : NULL;
    scope.self = value ? value_add_marks(ev.arena, value, VALUE_EPHEMERAL) : NULL;
    bool ok = value && resource_conditions_hold(&ev, &lifecycle->postconditions, false,
                                                "Resource postcondition failed");
    diags_set_address(tree->diags, first_diag, address);
    return ok ? module_tree_keep(tree, scope.self) : NULL;
}

bool ephemeral_open(ModuleInstance *instance, const Decl *decl)
{
    ModuleTree *tree = instance->tree;
    Arena *arena = tree->run->arena;
    Slot *slot = module_tree_slot(instance, decl);
    if (!tree->opens_ephemeral) {
        slot->value = value_add_marks(arena, value_unknown(arena, &type_dynamic), VALUE_EPHEMERAL);
        return true;
    }
    if (!decl->resource->descriptor) {
        provider_report_missing(tree->diags, decl->span, decl->resource->provider_source);
        return false;
    }
    if (!module_tree_expand(instance, decl))
        return false;

    const Value **values = ARENA_ARRAY(arena, const Value *, slot->expansion.count);
    for (size_t i = 0; i < slot->expansion.count; i++) {
        values[i] = open_instance(instance, decl, expansion_key(&slot->expansion, i));
        if (!values[i])
            return false;
    }
    module_tree_set_resource(instance, decl, values);
    return true;
}

static void call_for_lease(const Run *run, Lease *lease, ProviderOperation operation)
{
    size_t first_diag = run->diags->count;
    ProviderCall call = {
        .operation = operation,
        .type = lease->decl->resource->descriptor,
        .settings = lease->settings,
        .record = lease->record,
        .config.span = lease->decl->span,
        .arena = arena_new(),
        .diags = run->diags,
    };
    provider_perform(&call, -1);
    diags_set_address(run->diags, first_diag, lease->address);
    lease->renew_at = call.renew_at;
    if (call.result)
        lease->record = provider_record_copy(run->arena, call.result_record);
    arena_free(call.arena);
}

void ephemeral_renew(ModuleTree *tree)
{
    for (Lease *lease = tree ? tree->leases : NULL; lease; lease = lease->older) {
        if (lease->renew_at && lease->renew_at <= time(NULL))
            call_for_lease(tree->run, lease, PROVIDER_RENEW);
    }
}

void ephemeral_close_all(ModuleTree *tree)
{
    for (; tree && tree->leases; tree->leases = tree->leases->older)
        call_for_lease(tree->run, tree->leases, PROVIDER_CLOSE);
}
