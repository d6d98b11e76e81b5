#include "engine/targeting.h"

#include "base/suggest.h"

bool targeting_names_block(const Address *target, const Decl *decl)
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

static void keep_only_listed(const Run *run, const Plan *plan, bool *selected)
{
    GHashTable *listed = str_table_new(run->arena);
    for (size_t i = 0; i < plan->block_count; i++)
        g_hash_table_add(listed, (Str *)&plan->blocks[i]);
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        selected[i] &= decl_is_resource(decl) && g_hash_table_contains(listed, &decl->address);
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
                targeting.named[i] || targeting_names_block(&plan->targets[j], config->decls[i]);
        targeting.selected[i] = targeting.named[i] || plan->target_count == 0;
    }
    if (plan->target_count)
        select_needs(config, targeting.selected);
    if (plan->is_narrowed)
        keep_only_listed(run, plan, targeting.selected);
    if (plan_is_partial(plan)) {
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

/* A step that has not run has captured nulls, but so has one that its `if` skips. */
static const Value *with_unmade_captures(Arena *arena, const Resource *resource, const Value *value,
                                         const Value *unmade)
{
    const Value *captures = value_get(value, STR("steps"));
    for (size_t i = 0; captures && i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        const Value *capture = step->captures ? value_get(captures, step->name) : NULL;
        const Value *output = capture ? value_get(capture, STR("stdout")) : NULL;
        if (output && value_is_null(output) && !body_argument(&step->block->body, "if")) {
            captures = value_with(arena, captures, step->name, unmade);
            value = value_with(arena, value, STR("steps"), captures);
        }
    }
    return value;
}

const Value *targeting_recorded_value(Arena *arena, const Decl *decl, const Address *address,
                                      const Object *record, const Snapshot *external, Marks marks)
{
    const Value *unmade = value_add_marks(arena, value_unknown(arena, &type_dynamic), marks);
    const Object *object = !decl->resource->external ? record
                           : external                ? snapshot_find(external, address)
                                                     : NULL;
    if (!object)
        return unmade;
    const Value *facts = record && record->facts ? record->facts : unmade;
    const Value *value = steps_attach_facts(arena, decl->resource, object->value, facts);
    value = steps_attach(arena, decl->resource, value, record ? record->steps : NULL,
                         record ? record->step_count : 0, NULL, 0);
    return with_unmade_captures(arena, decl->resource, value, unmade);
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
    else if (plan_is_partial(plan) && decl_at(run->config, address))
        diag_detail(diag, plan->target_count
                              ? "It is not among the instances that -target takes in."
                              : "It is left out by -limit or -exclude.");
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
