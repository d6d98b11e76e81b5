#include "engine/targeting.h"

static bool names_block(const Address *target, const Decl *decl)
{
    const Module *module = decl->module;
    if (target->type.len ? module->depth != target->depth : module->depth < target->depth)
        return false;
    for (; module->parent; module = module->parent) {
        if (module->depth <= target->depth &&
            !str_equal(module->call->name, target->modules[module->depth - 1].name))
            return false;
    }
    return target->type.len == 0 ||
           (decl_is_resource(decl) && target->is_data == (decl->kind == DECL_DATA) &&
            str_equal(target->type, decl->resource->type) && str_equal(target->name, decl->name));
}

/* Going backwards, each declaration is met before those that it needs. */
static void select_needs(const Config *config, bool *selected)
{
    for (size_t i = config->decl_count; i-- > 0;) {
        for (size_t j = 0; selected[i] && j < config->decls[i]->need_count; j++)
            selected[config->decls[i]->needs[j].decl->order] = true;
    }
}

/* As in Terraform, a root output is taken if it rests on resources, and all of them are taken. */
static void select_outputs(const Run *run, bool *selected)
{
    enum {
        ON_SELECTED = 1,
        ON_OTHERS = 2
    };
    const Config *config = run->config;
    uint8_t *rests = ARENA_ARRAY(run->arena, uint8_t, config->decl_count);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (decl_is_resource(decl))
            rests[i] = selected[i] ? ON_SELECTED : ON_OTHERS;
        for (size_t j = 0; j < decl->need_count; j++)
            rests[i] |= rests[decl->needs[j].decl->order];
        if (decl->kind == DECL_OUTPUT && !decl->module->parent && rests[i] == ON_SELECTED)
            selected[i] = true;
    }
}

Targeting targeting_new(const Run *run, const Plan *plan)
{
    const Config *config = run->config;
    Targeting targeting = {
        plan->targets,
        plan->target_count,
        ARENA_ARRAY(run->arena, bool, config->decl_count),
        ARENA_ARRAY(run->arena, bool, config->decl_count),
    };
    for (size_t i = 0; i < config->decl_count; i++) {
        for (size_t j = 0; j < plan->target_count; j++)
            targeting.named[i] =
                targeting.named[i] || names_block(&plan->targets[j], config->decls[i]);
        targeting.selected[i] = targeting.named[i] || plan->target_count == 0;
    }
    if (plan->target_count) {
        select_needs(config, targeting.selected);
        select_outputs(run, targeting.selected);
        select_needs(config, targeting.selected);
    }
    return targeting;
}

bool targeting_names(const Targeting *targeting, const Address *address)
{
    for (size_t i = 0; i < targeting->target_count; i++) {
        if (address_contains(&targeting->targets[i], address))
            return true;
    }
    return targeting->target_count == 0;
}

bool targeting_takes(const Targeting *targeting, const Decl *decl, const Address *address)
{
    if (!decl || targeting->named[decl->order])
        return targeting_names(targeting, address);
    return targeting->selected[decl->order];
}
