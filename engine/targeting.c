#include "engine/targeting.h"

#include "base/suggest.h"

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

/* As in Terraform, a root output is taken if it depends on resources, and all of them are taken. */
static void select_outputs(const Run *run, bool *selected)
{
    enum {
        ON_SELECTED = 1,
        ON_OTHERS = 2
    };
    const Config *config = run->config;
    uint8_t *depends = ARENA_ARRAY(run->arena, uint8_t, config->decl_count);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (decl_is_resource(decl))
            depends[i] = selected[i] ? ON_SELECTED : ON_OTHERS;
        for (size_t j = 0; j < decl->need_count; j++)
            depends[i] |= depends[decl->needs[j].decl->order];
        if (decl->kind == DECL_OUTPUT && !decl->module->parent && depends[i] == ON_SELECTED)
            selected[i] = true;
    }
}

Targeting targeting_new(const Run *run, const Plan *plan)
{
    const Config *config = run->config;
    Targeting targeting = {
        .targets = plan->targets,
        .target_count = plan->target_count,
        .named = ARENA_ARRAY(run->arena, bool, config->decl_count),
        .selected = ARENA_ARRAY(run->arena, bool, config->decl_count),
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

/* The number of the first change at or within `address`; the count of changes if there is none. */
static size_t first_within(const Plan *plan, const Address *address)
{
    size_t number = 0;
    while (number < plan->change_count &&
           !address_contains(address, &plan->changes[number].address))
        number++;
    return number;
}

static void suggest_instance(const Plan *plan, Str text, Diag *diag)
{
    Suggestion suggestion = suggest_for(text);
    for (size_t i = 0; i < plan->change_count; i++) {
        if (plan->changes[i].after && !plan->changes[i].address.is_data)
            suggest_offer(&suggestion, plan->changes[i].text);
    }
    suggest_hint(&suggestion, diag, NO_SPAN);
}

static void check_replace(const Run *run, const Plan *plan, const Address *address)
{
    size_t number = first_within(plan, address);
    bool is_found = number < plan->change_count;
    Change change = is_found ? plan->changes[number] : (Change){0};
    bool is_exact = is_found && address_compare(address, &change.address) == 0;
    if (is_exact && (action_creates(change.action) || (change.external && change.after)))
        return;

    Str text = address_text(run->arena, address);
    Diag *diag = diag_error(run->diags, NO_SPAN, "-replace=%s names no instance", text.ptr);
    if (is_exact && !change.after)
        diag_detail(diag, "The state has it, but the configuration no longer asks for it.");
    else if (is_found && !is_exact)
        diag_hint(diag, "Name each instance with its key, as in -replace='%.*s'.",
                  STR_ARG(change.text));
    else if (plan->target_count && decl_at(run->config, address))
        diag_detail(diag, "It is not among the instances that -target takes in.");
    else
        suggest_instance(plan, text, diag);
}

void targeting_check(const Run *run, const Plan *plan, const Address *replace, size_t replace_count)
{
    /* As in Terraform, so that a script can destroy the same target twice. */
    for (size_t i = 0; i < plan->target_count; i++) {
        if (first_within(plan, &plan->targets[i]) == plan->change_count)
            diag_warning(run->diags, NO_SPAN, "-target=%s names no instance",
                         address_text(run->arena, &plan->targets[i]).ptr);
    }
    for (size_t i = 0; i < replace_count; i++)
        check_replace(run, plan, &replace[i]);
}
