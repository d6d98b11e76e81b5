#include "engine/ad_hoc.h"

#include "engine/executor.h"
#include "engine/host_limit.h"
#include "engine/targeting.h"

#include <stdlib.h>

typedef struct Fleet Fleet;

typedef struct {
    Fleet *fleet;
    Address address;
    AdHocRequest request;
} Instance;

struct Fleet {
    const Run *run;
    const AdHocOptions *options;
    HostLimit *limit; /* or NULL */
    Executor executor;
    Instance *instances;
    size_t count;
    size_t started;
    size_t succeeded;
    const Decl *unconnected; /* a block at the address that has no connection; or NULL */
};

static const Value *instance_value(const Slot *slot, size_t number)
{
    const Value *value = slot->value;
    return slot->expansion.kind != KEY_NONE && value_is_present(value) ? value->items[number]
                                                                       : value;
}

static void on_done(void *context, const AdHocResult *result)
{
    const Instance *instance = context;
    Fleet *fleet = instance->fleet;
    fleet->executor.running--;
    fleet->succeeded += result->exit_code == 0;
    fleet->options->report(fleet->options->context, (size_t)(instance - fleet->instances), result);
}

static bool is_within_limit(const Fleet *fleet, Arena *scratch, const Instance *instance)
{
    if (!fleet->limit)
        return true;
    const AdHocRequest *request = &instance->request;
    /* Only the resource's own connection is used. */
    Resource resource = {.connection = request->owner.resource->connection};
    StepOwner owner = request->owner;
    owner.resource = &resource;
    HostNames hosts = steps_hosts(fleet->run->steps, scratch, &owner, request->self);
    return host_limit_takes(fleet->limit,
                            host_limit_judge(fleet->limit, &instance->address, &hosts));
}

static void add_instances(Fleet *fleet, ModuleInstance *module, const Decl *decl)
{
    Arena *arena = fleet->run->arena;
    const Slot *slot = module_tree_slot(module, decl);
    for (size_t i = 0; i < slot->expansion.count; i++) {
        InstanceKey key = expansion_key(&slot->expansion, i);
        Instance instance = {.fleet = fleet, .address = module_tree_address(module, decl, key)};
        if (!address_matches(&fleet->options->address, &instance.address))
            continue;
        instance.request = (AdHocRequest){
            .command = &fleet->options->command,
            .address = address_text(arena, &instance.address),
            .owner = {.decl = decl,
                      .resource = decl->resource,
                      .in_prov = decl->in_prov,
                      .scope = module_tree_block_scope(arena, module, decl, key)},
            .self = instance_value(slot, i),
            .done = on_done,
        };
        if (is_within_limit(fleet, module->tree->scratch, &instance))
            ARENA_APPEND(arena, fleet->instances, fleet->count, instance);
        arena_reset(module->tree->scratch);
    }
}

static bool report_unknown_keys(const Fleet *fleet, const Decl *decl)
{
    Diag *diag = diag_error(fleet->run->diags, decl->span, "The instances of %.*s are not known",
                            STR_ARG(decl->address));
    diag_hint(diag, "Set the variables that its keys come from, or apply what gives them.");
    return false;
}

/* Goes by the keys that each module block has now, which the state may not. */
static bool find_instances(Fleet *fleet, ModuleInstance *module)
{
    const Address *address = &fleet->options->address;
    for (size_t i = 0; i < module->module->decl_count; i++) {
        const Decl *decl = module->module->decls[i];
        const Slot *slot = module_tree_slot(module, decl);
        uint32_t depth = module->module->depth;
        bool leads_on =
            decl->kind == DECL_CALL &&
            (depth < address->depth ? str_equal(decl->name, address->modules[depth].name)
                                    : !address->type.len);
        bool is_named = decl->kind == DECL_RESOURCE && targeting_names_block(address, decl);
        if (is_named && !decl->resource->connection) {
            fleet->unconnected = decl;
            continue;
        }
        if ((leads_on || is_named) && !slot->expansion.known)
            return report_unknown_keys(fleet, decl);
        if (is_named)
            add_instances(fleet, module, decl);
        for (size_t j = 0; leads_on && j < slot->expansion.count; j++) {
            if (!find_instances(fleet, slot->children[j]))
                return false;
        }
    }
    return true;
}

static void report_no_instance(const Fleet *fleet)
{
    const Run *run = fleet->run;
    Str text = address_text(run->arena, &fleet->options->address);
    if (fleet->unconnected)
        diag_detail(
            diag_error(run->diags, fleet->unconnected->span, "%s has no connection", text.ptr),
            "A command goes through the connection block of a resource.");
    else
        diag_error(run->diags, NO_SPAN, "%s names no instance%s", text.ptr,
                   fleet->limit ? " within -limit" : "");
}

static int compare_instances(const void *a, const void *b)
{
    return address_compare(&((const Instance *)a)->address, &((const Instance *)b)->address);
}

static bool advance(void *walk)
{
    Fleet *fleet = walk;
    if (fleet->started == fleet->count || !executor_has_room(&fleet->executor))
        return false;
    Instance *instance = &fleet->instances[fleet->started++];
    instance->request.context = instance;
    fleet->executor.running++;
    steps_run_ad_hoc(fleet->run->steps, fleet->run->runner, &instance->request, fleet->run->diags);
    return true;
}

static void on_interrupt(void *walk)
{
    const Fleet *fleet = walk;
    diag_detail(diag_error(fleet->run->diags, NO_SPAN, "The run was interrupted"),
                "The command was started for %zu of %zu instances.", fleet->started, fleet->count);
}

static void prefetch(const Fleet *fleet, Arena *scratch)
{
    for (size_t i = 0; i < fleet->count; i++) {
        const AdHocRequest *request = &fleet->instances[i].request;
        if (steps_should_prefetch(fleet->run->steps, request->owner.resource))
            steps_prefetch(fleet->run->steps, scratch, &request->owner, request->self);
        arena_reset(scratch);
    }
}

bool ad_hoc_run(ModuleInstance *root, const AdHocOptions *options)
{
    const Run *run = root->tree->run;
    Fleet fleet = {
        .run = run,
        .options = options,
        .executor = {.run = run, .walk = &fleet, .advance = advance, .on_interrupt = on_interrupt},
    };
    if (options->limit &&
        !(fleet.limit = host_limit_parse(run->arena, str_of(options->limit), run->diags)))
        return false;
    if (!find_instances(&fleet, root) || (fleet.limit && (fleet.count || !fleet.unconnected) &&
                                          !host_limit_check(fleet.limit, run->diags)))
        return false;
    if (fleet.count == 0) {
        report_no_instance(&fleet);
        return false;
    }
    qsort(fleet.instances, fleet.count, sizeof *fleet.instances, compare_instances);
    prefetch(&fleet, root->tree->scratch);
    executor_run(&fleet.executor);
    return fleet.succeeded == fleet.count;
}
