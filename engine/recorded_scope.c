#include "engine/recorded_scope.h"

#include "engine/catalog.h"

static const Value *recorded_instance(const RecordedScope *recorded_scope, const Decl *decl,
                                      const Address *address)
{
    Arena *arena = recorded_scope->run->arena;
    const Object *record = snapshot_find(recorded_scope->records, address);
    const Object *object = record;
    /* One that hclrun has adopted only looks external, since its provider is not installed. */
    if (decl->resource->external)
        object = recorded_scope->external && !(record && record->provider)
                     ? snapshot_find(recorded_scope->external, address)
                     : NULL;
    if (!object)
        return value_unknown(arena, &type_dynamic);
    object = engine_mark_recorded(arena, recorded_scope->run->config, object);
    const Value *value =
        steps_attach_facts(arena, decl->resource, object->value, record ? record->facts : NULL);
    return steps_attach(arena, decl->resource, value, record ? record->steps : NULL,
                        record ? record->step_count : 0, NULL, 0);
}

static void set_resource(const RecordedScope *recorded_scope, ModuleInstance *instance,
                         const Decl *decl)
{
    module_tree_expand(instance, decl);
    const Expansion *expansion = &module_tree_slot(instance, decl)->expansion;
    const Value **values = ARENA_ARRAY(recorded_scope->run->arena, const Value *, expansion->count);
    for (size_t i = 0; i < expansion->count; i++) {
        Address address = module_tree_address(instance, decl, expansion_key(expansion, i));
        values[i] = recorded_instance(recorded_scope, decl, &address);
    }
    module_tree_set_resource(instance, decl, values);
    arena_reset(instance->tree->scratch);
}

static void recall(const RecordedScope *recorded_scope, ModuleInstance *instance, const Decl *decl)
{
    if (decl_is_resource(decl))
        set_resource(recorded_scope, instance, decl);
    else if (decl->kind != DECL_CHECK && decl->kind != DECL_PROVIDER &&
             !module_tree_evaluate(instance, decl) && !recorded_scope->diags)
        module_tree_slot(instance, decl)->value =
            value_unknown(recorded_scope->run->arena, &type_dynamic);
}

static void evaluate(RecordedScope *recorded_scope, ModuleInstance *instance, const Decl *decl)
{
    if (!recorded_scope->evaluate_anew ||
        !recorded_scope->evaluate_anew(recorded_scope, instance, decl))
        recall(recorded_scope, instance, decl);
    if (decl->kind == DECL_OUTPUT && instance->parent)
        module_tree_publish_outputs(instance->parent, instance->module->call);
}

static ModuleTree *module_tree_of(RecordedScope *recorded_scope)
{
    if (!recorded_scope->tree) {
        recorded_scope->tree =
            module_tree_new(recorded_scope->run, recorded_scope->inputs, recorded_scope->diags);
        recorded_scope->tree->keys_may_be_unknown = true;
    }
    return recorded_scope->tree;
}

ModuleInstance *recorded_scope_root(RecordedScope *recorded_scope)
{
    ModuleTree *tree = module_tree_of(recorded_scope);
    if (recorded_scope->evaluated)
        return tree->root;
    recorded_scope->evaluated = true;

    const Run *run = recorded_scope->run;
    if (!recorded_scope->records)
        recorded_scope->records = state_snapshot(run->state, run->arena);
    /* A module instance that count or for_each no longer asks for still needs its variables. */
    for (size_t i = 0; i < recorded_scope->records->object_count; i++) {
        module_tree_enter(tree, &recorded_scope->records->objects[i]->address);
        arena_reset(tree->scratch);
    }

    Diags dropped = {0};
    tree->diags = recorded_scope->diags ? recorded_scope->diags : &dropped;
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl->kind == DECL_OUTPUT && !decl->module->parent)
            continue;
        const ModuleInstances *instances = module_tree_instances(tree, decl->module);
        for (size_t j = 0; j < instances->count; j++)
            evaluate(recorded_scope, instances->items[j], decl);
    }
    tree->diags = recorded_scope->diags;
    diags_clear(&dropped);
    return tree->root;
}

/* A removed block names no keys, so only names are compared. */
static bool covers(const Address *from, const Address *address, uint32_t depth)
{
    uint32_t end = depth + from->depth;
    if (end > address->depth)
        return false;
    for (uint32_t i = 0; i < from->depth; i++) {
        if (!str_equal(from->modules[i].name, address->modules[depth + i].name))
            return false;
    }
    return from->type.len == 0 ||
           (end == address->depth && !address->is_data && str_equal(from->type, address->type) &&
            str_equal(from->name, address->name));
}

const Removed *removed_find(const Config *config, const Address *address, const Module **module)
{
    for (const Module *at = config->root; at;) {
        for (size_t i = 0; i < at->removed_count; i++) {
            if (!covers(&at->removed[i].from, address, at->depth))
                continue;
            if (module)
                *module = at;
            return &at->removed[i];
        }
        const Decl *call =
            at->depth < address->depth
                ? module_find(at, DECL_CALL, STR(""), address->modules[at->depth].name)
                : NULL;
        at = call ? call->called : NULL;
    }
    return NULL;
}

ModuleInstance *recorded_scope_owner(RecordedScope *recorded_scope, const Address *address,
                                     Arena *arena, StepOwner *owner)
{
    const Config *config = recorded_scope->run->config;
    const Decl *decl = decl_at(config, address);
    const Module *module = decl ? decl->module : NULL;
    const Removed *removed = decl ? NULL : removed_find(config, address, &module);
    if (!module) /* Only a damaged saved plan has steps for an object with no block. */
        module = config->root;
    static const Resource no_steps;
    *owner = (StepOwner){
        .decl = decl,
        .resource = decl      ? decl->resource
                    : removed ? &removed->steps
                              : &no_steps,
        .in_prov = decl ? decl->in_prov : removed && removed->in_prov,
    };
    if (owner->in_prov)
        recorded_scope_root(recorded_scope);

    ModuleTree *tree = module_tree_of(recorded_scope);
    ModuleInstance *instance =
        module_tree_enter(tree, &(Address){.modules = address->modules, .depth = module->depth});
    arena_reset(tree->scratch);
    if (decl) {
        owner->scope = module_tree_block_scope(arena, instance, decl, address->key);
    } else {
        owner->scope = module_tree_scope(instance);
        owner->scope.repetition = expansion_repetition(arena, NULL, address->key);
    }
    return instance;
}

bool resource_has_destroy_steps(const Resource *resource)
{
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (resource->provisioners[i].on_destroy)
            return true;
    }
    return false;
}
