/* `ssh -G` takes longer than all else that is planned for a host, so it runs ahead of the walk. It
 * may run a Match exec line, so a host that is left out is not looked up. */
#include "engine/destroy_values/destroy_values.h"
#include "engine/plan/internal.h"

static bool is_within_limit(const Planner *planner, Arena *arena, const Address *address,
                            const StepOwner *owner, const Value *self)
{
    if (!planner->is_limit_walk)
        return true;
    HostLimit *patterns = planner->limit->patterns;
    HostNames hosts = steps_hosts(planner->run->steps, arena, owner, self);
    return host_limit_takes(patterns, host_limit_judge(patterns, address, &hosts));
}

void plan_prefetch_block(Planner *planner, const PlannedBlock *block)
{
    const Decl *decl = block->decl;
    Steps *steps = planner->run->steps;
    if (!steps_should_prefetch(steps, decl->resource))
        return;
    const Expansion *expansion = &module_tree_slot(block->module, decl)->expansion;
    Arena *arena = arena_new();
    for (size_t i = 0; i < expansion->count; i++, arena_reset(arena)) {
        InstanceKey key = expansion_key(expansion, i);
        Change change = {.address = module_tree_address(block->module, decl, key)};
        change.text = address_text(arena, &change.address);
        const Prior *prior = g_hash_table_lookup(planner->priors.current, &change.text);
        const Value *self = prior ? prior->object->value : NULL;
        StepOwner owner = {
            .resource = decl->resource,
            .in_prov = decl->in_prov,
            .scope = module_tree_block_scope(arena, block->module, decl, key),
        };
        if (selection_takes(planner, decl, &change) &&
            is_within_limit(planner, arena, &change.address, &owner, self))
            steps_prefetch(steps, arena, &owner, self);
    }
    arena_free(arena);
}

void plan_prefetch_removals(Planner *planner)
{
    const Run *run = planner->run;
    Arena *arena = arena_new();
    for (size_t i = 0; i < planner->priors.count; i++, arena_reset(arena)) {
        const Prior *prior = &planner->priors.items[i];
        const Decl *decl = prior->claimed ? NULL : decl_at(run->config, &prior->object->address);
        if (!decl || !steps_should_prefetch(run->steps, decl->resource) ||
            !resource_has_destroy_steps(decl->resource) ||
            !selection_removes(planner, decl, prior->object, prior->text))
            continue;
        StepOwner owner;
        destroy_values_recall(&planner->recorded_scope, prior->object, arena, &owner);
        steps_prefetch(run->steps, arena, &owner, prior->object->value);
    }
    arena_free(arena);
}
