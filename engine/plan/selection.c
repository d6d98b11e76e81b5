#include "engine/plan/internal.h"

static bool is_excluded(const PlanOptions *options, const Address *address)
{
    for (size_t i = 0; i < options->exclude_count; i++) {
        if (address_matches(&options->excludes[i], address))
            return true;
    }
    return false;
}

static bool is_repeated(const Decl *decl)
{
    return decl->count || decl->for_each;
}

/* The innermost module instance that has all the instances of `decl` that `address` names. */
static Address module_around(const Address *address, const Decl *decl)
{
    Address within = {.modules = address->modules, .depth = address->depth};
    for (const Module *module = decl->module; module->parent; module = module->parent) {
        if (module->depth <= address->depth && is_repeated(module->call) &&
            address->modules[module->depth - 1].key.kind == KEY_NONE)
            within.depth = module->depth - 1;
    }
    return within;
}

static bool has_key(const Address *address)
{
    bool found = address->key.kind != KEY_NONE;
    for (uint32_t i = 0; i < address->depth; i++)
        found |= address->modules[i].key.kind != KEY_NONE;
    return found;
}

/* Returns, by Decl.order, the blocks that are named with all their instances. */
static const bool *exclude_dependents(Planner *planner, bool *has_named)
{
    const Run *run = planner->run;
    const PlanOptions *options = planner->options;
    bool *whole = ARENA_ARRAY(run->arena, bool, run->config->decl_count);
    Reach *reach = reach_new(run, REACH_DEPENDENTS, planner->dependencies, NULL);
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        for (size_t j = 0; decl_is_resource(decl) && j < options->exclude_count; j++) {
            const Address *address = &options->excludes[j];
            if (!targeting_names_block(address, decl))
                continue;
            Address within = module_around(address, decl);
            reach_from(reach, decl->address, &within);
            whole[i] |= !has_key(address);
            has_named[j] = true;
        }
    }
    planner->selection.with_excluded = options->mode == PLAN_DESTROY ? NULL : reach;
    return whole;
}

static void spare_needs(Planner *planner, bool *has_named)
{
    const PlanOptions *options = planner->options;
    const Snapshot *records = &planner->priors.snapshot;
    Reach *reach = reach_new(planner->run, REACH_NEEDS, planner->dependencies, records);
    for (size_t i = 0; i < records->object_count; i++) {
        for (size_t j = 0; j < options->exclude_count; j++) {
            if (!address_matches(&options->excludes[j], &records->objects[i]->address))
                continue;
            reach_from_object(reach, records->objects[i]);
            has_named[j] = true;
        }
    }
    planner->selection.spared = reach;
}

/* Returns, by Decl.order, the blocks of which nothing is left. */
static const bool *exclude(Planner *planner)
{
    const Run *run = planner->run;
    const PlanOptions *options = planner->options;
    bool *has_named = ARENA_ARRAY(run->arena, bool, options->exclude_count);
    const bool *whole = exclude_dependents(planner, has_named);
    spare_needs(planner, has_named);
    for (size_t i = 0; i < options->exclude_count; i++) {
        if (!has_named[i])
            diag_warning(run->diags, NO_SPAN, "-exclude=%s names no instance",
                         address_text(run->arena, &options->excludes[i]).ptr);
    }
    return whole;
}

static bool covers_block(const Planner *planner, const Decl *decl)
{
    const Reach *excluded = planner->selection.with_excluded;
    if (planner->limit && !planner->is_limit_walk)
        return limit_covers_block(planner->limit, decl);
    return !excluded || !reach_contains_block(excluded, planner->tree->scratch, decl->address);
}

static void list_blocks(Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    const bool *excluded = planner->options->exclude_count ? exclude(planner) : NULL;
    Str *blocks = NULL;
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl_is_resource(decl) && !(excluded && excluded[i]) && covers_block(planner, decl))
            ARENA_APPEND(run->arena, blocks, plan->block_count, decl->address);
        arena_reset(planner->tree->scratch);
    }
    plan->blocks = blocks;
    plan->is_narrowed = true;
}

static void find_dependents_of_targets(Planner *planner)
{
    const Snapshot *records = &planner->priors.snapshot;
    Reach *reach = reach_new(planner->run, REACH_DEPENDENTS, planner->dependencies, records);
    for (size_t i = 0; i < records->object_count; i++) {
        if (targeting_names(&planner->targeting, &records->objects[i]->address))
            reach_from_object(reach, records->objects[i]);
    }
    planner->selection.with_targets = reach;
}

void selection_begin(Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    const PlanOptions *options = planner->options;
    planner->dependencies = dependencies_of(run, plan);
    if (options->exclude_count || (planner->limit && !planner->is_limit_walk)) {
        list_blocks(planner, plan);
        planner->dependencies = dependencies_of(run, plan);
    }
    planner->targeting = targeting_new(run, plan);
    if (options->mode == PLAN_DESTROY && options->target_count)
        find_dependents_of_targets(planner);
}

static bool is_within_limit(const Planner *planner, const Address *address, Str text)
{
    return !planner->limit || planner->is_limit_walk || limit_takes(planner->limit, address, text);
}

static bool escapes_exclusion(const Planner *planner, const Address *address)
{
    const Reach *excluded = planner->selection.with_excluded;
    return !is_excluded(planner->options, address) &&
           !(excluded && reach_contains(excluded, planner->tree->scratch, address));
}

bool selection_takes(const Planner *planner, const Decl *decl, const Change *change)
{
    bool takes = targeting_takes(&planner->targeting, decl, &change->address) &&
                 escapes_exclusion(planner, &change->address) &&
                 is_within_limit(planner, &change->address, change->text);
    arena_reset(planner->tree->scratch);
    return takes;
}

static bool is_targeted(const Planner *planner, const Decl *decl, const Object *object)
{
    const Reach *with_targets = planner->selection.with_targets;
    const Address *address = &object->address;
    if (with_targets)
        return targeting_names(&planner->targeting, address) ||
               reach_contains(with_targets, planner->tree->scratch, address);
    /* As in Terraform, what a target merely needs keeps its deposed objects. */
    return object->deposed.len ? targeting_names(&planner->targeting, address)
                               : targeting_takes(&planner->targeting, decl, address);
}

bool selection_removes(const Planner *planner, const Decl *decl, const Object *object, Str text)
{
    const Reach *spared = planner->selection.spared;
    const Address *address = &object->address;
    return is_targeted(planner, decl, object) && escapes_exclusion(planner, address) &&
           !(spared && reach_contains(spared, planner->tree->scratch, address)) &&
           is_within_limit(planner, address, text);
}
