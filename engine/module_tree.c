#include "engine/module_tree.h"

/* Each holds a slot for every declaration of its module, and nested counts multiply. */
enum {
    MAX_MODULE_SLOTS = 10 * 1000 * 1000
};

static ModuleInstances *instances_of(const World *world, const Module *module)
{
    return &world->by_call[module->call ? module->call->order + 1 : 0];
}

const ModuleInstances *world_instances(const World *world, const Module *module)
{
    return instances_of(world, module);
}

static ModuleInstance *add_instance(World *world, const Module *module, ModuleInstance *parent,
                                    Address address)
{
    Arena *arena = world->run->arena;
    ModuleInstance *instance = ARENA_NEW(arena, ModuleInstance);
    address.modules = arena_copy(arena, address.modules, address.depth * sizeof(ModuleStep));
    *instance = (ModuleInstance){
        .world = world,
        .module = module,
        .parent = parent,
        .address = address,
        .text = address_text(arena, &address),
        .first_slot = world->slot_count,
        .slots = ARENA_ARRAY(arena, Slot, module->decl_count),
    };
    world->slot_count += (uint32_t)module->decl_count;
    g_hash_table_insert(world->by_address, &instance->text, instance);
    ModuleInstances *all = instances_of(world, module);
    ARENA_APPEND(arena, all->items, all->count, instance);
    if (parent) {
        Slot *call = world_slot(parent, module->call);
        instance->older_sibling = call->newest_child;
        call->newest_child = instance;
    }
    return instance;
}

static void release_scratch(void *scratch)
{
    arena_free(scratch);
}

World *world_new(const Run *run, const Value *inputs, Diags *diags)
{
    World *world = ARENA_NEW(run->arena, World);
    *world = (World){
        .run = run,
        .diags = diags,
        .scratch = arena_new(),
        .inputs = inputs,
        .by_address = str_table_new(run->arena),
        .by_call = ARENA_ARRAY(run->arena, ModuleInstances, run->config->decl_count + 1),
    };
    arena_defer(run->arena, release_scratch, world->scratch);
    world->root = add_instance(world, run->config->root, NULL, (Address){0});
    return world;
}

static ModuleInstance *child_instance(ModuleInstance *parent, const Decl *call, InstanceKey key)
{
    World *world = parent->world;
    uint32_t depth = parent->address.depth;
    ModuleStep *steps = ARENA_ARRAY(world->scratch, ModuleStep, depth + 1);
    for (uint32_t i = 0; i < depth; i++)
        steps[i] = parent->address.modules[i];
    steps[depth] = (ModuleStep){call->name, key};

    Address address = {steps, depth + 1};
    Str text = address_text(world->scratch, &address);
    ModuleInstance *known = g_hash_table_lookup(world->by_address, &text);
    return known ? known : add_instance(world, call->called, parent, address);
}

ModuleInstance *world_enter(World *world, const Address *address)
{
    ModuleInstance *instance = world->root;
    for (uint32_t i = 0; i < address->depth; i++) {
        const Decl *call =
            module_find(instance->module, DECL_CALL, STR(""), address->modules[i].name);
        if (!call)
            return NULL;
        instance = child_instance(instance, call, address->modules[i].key);
    }
    return instance;
}

bool decl_conditions(const Decl *decl, Conditions sets[2])
{
    sets[0] = sets[1] = (Conditions){0};
    if (decl->kind == DECL_VARIABLE) {
        sets[0] = decl->variable.validations;
    } else if (decl->kind == DECL_OUTPUT) {
        sets[0] = decl->output.preconditions;
    } else if (decl->kind == DECL_CHECK) {
        sets[0] = decl->assertions;
    } else if (decl_is_resource(decl)) {
        sets[0] = decl->resource->lifecycle.preconditions;
        sets[1] = decl->resource->lifecycle.postconditions;
    }
    return sets[0].count || sets[1].count;
}

Address world_address(const ModuleInstance *instance, const Decl *decl, InstanceKey key)
{
    Address address = instance->address;
    address.is_data = decl->kind == DECL_DATA;
    address.type = decl->resource->type;
    address.name = decl->name;
    address.key = key;
    return address;
}

/* A block with count is a tuple of its instances, and one with for_each an object. */
static const Value *gather(Arena *arena, const Expansion *expansion, const Value **values)
{
    if (!expansion->known)
        return value_unknown(arena, &type_dynamic);
    if (expansion->kind == KEY_NONE)
        return values[0];
    if (expansion->kind == KEY_INDEX)
        return value_tuple(arena, values, expansion->count);

    Entry *entries = ARENA_ARRAY(arena, Entry, expansion->count);
    for (size_t i = 0; i < expansion->count; i++)
        entries[i] = (Entry){expansion_key(expansion, i).name, values[i]};
    return value_object(arena, entries, expansion->count);
}

void world_set_resource(ModuleInstance *instance, const Decl *decl, const Value **values)
{
    Slot *slot = world_slot(instance, decl);
    slot->value = gather(instance->world->run->arena, &slot->expansion, values);
}

/* Outputs that have no value yet are unknown. Whoever refers to one has waited for it. */
static const Value *outputs_of(Arena *arena, const ModuleInstance *instance)
{
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < instance->module->decl_count; i++) {
        const Decl *decl = instance->module->decls[i];
        if (decl->kind != DECL_OUTPUT)
            continue;
        const Value *value = instance->slots[i].value;
        Entry entry = {decl->name, value ? value : value_unknown(arena, &type_dynamic)};
        ARENA_APPEND(arena, entries, count, entry);
    }
    return value_object(arena, entries, count);
}

static const Value *value_of(void *context, const Decl *decl)
{
    ModuleInstance *instance = context;
    Arena *arena = instance->world->run->arena;
    Slot *slot = world_slot(instance, decl);
    if (!slot->value && decl->kind == DECL_CALL) {
        const Value **values = ARENA_ARRAY(arena, const Value *, slot->expansion.count);
        for (size_t i = 0; i < slot->expansion.count; i++)
            values[i] = outputs_of(arena, slot->children[i]);
        slot->value = gather(arena, &slot->expansion, values);
    }
    return slot->value ? slot->value : value_unknown(arena, &type_dynamic);
}

void world_publish_outputs(ModuleInstance *caller, const Decl *call)
{
    world_slot(caller, call)->value = NULL;
}

ModuleScope world_scope(ModuleInstance *instance)
{
    return module_scope(instance->module, instance->world->run->cwd, value_of, instance);
}

ModuleScope world_block_scope(Arena *arena, ModuleInstance *instance, const Decl *decl,
                              InstanceKey key)
{
    const Expansion *expansion = &world_slot(instance, decl)->expansion;
    ModuleScope scope = world_scope(instance);
    scope.repetition =
        expansion_repetition(arena, expansion->kind == key.kind ? expansion : NULL, key);
    scope.owner = decl_is_resource(decl) ? decl : NULL;
    if (expansion->count > 1 && !instance->cache)
        instance->cache = eval_cache_new(instance->world->run->arena);
    return scope;
}

Evaluator world_evaluator(ModuleInstance *instance, ModuleScope *scope)
{
    const World *world = instance->world;
    bool repeats = scope->repetition.index || scope->repetition.key;
    return (Evaluator){
        .arena = world->scratch,
        .diags = world->diags,
        .host = world->run->host,
        .scope = &scope->base,
        .cache = repeats ? instance->cache : NULL,
    };
}

const Value *world_keep(const World *world, const Value *value)
{
    return value_keep(world->run->arena, world->scratch, value);
}

bool world_expand(ModuleInstance *instance, const Decl *decl)
{
    World *world = instance->world;
    ModuleScope scope = world_scope(instance);
    Evaluator ev = world_evaluator(instance, &scope);
    Slot *slot = world_slot(instance, decl);

    bool ok = expansion_eval(&ev, decl, !world->keys_may_be_unknown, &slot->expansion);
    if (!ok)
        slot->expansion = (Expansion){0};
    if (slot->expansion.each)
        slot->expansion.each = world_keep(world, slot->expansion.each);
    return ok;
}

static bool expand_call(ModuleInstance *instance, const Decl *call)
{
    World *world = instance->world;
    Slot *slot = world_slot(instance, call);
    if (!world_expand(instance, call))
        return false;
    if (world->slot_count + slot->expansion.count * call->called->decl_count > MAX_MODULE_SLOTS) {
        diag_detail(diag_error(world->diags, call->span, "Too many module instances"),
                    "Their declarations together would pass the limit of %d.", MAX_MODULE_SLOTS);
        slot->expansion = (Expansion){0};
        return false;
    }
    slot->children = ARENA_ARRAY(world->run->arena, ModuleInstance *, slot->expansion.count);
    for (size_t i = 0; i < slot->expansion.count; i++)
        slot->children[i] = child_instance(instance, call, expansion_key(&slot->expansion, i));
    return true;
}

static const Value *variable_value(ModuleInstance *instance, const Decl *decl)
{
    World *world = instance->world;
    if (!instance->parent) {
        const Value *input = value_get(world->inputs, decl->name);
        return input ? input : value_unknown(world->scratch, &type_dynamic);
    }
    const Decl *call = instance->module->call;
    const Expr *argument = decl->variable.argument;
    InstanceKey key = instance->address.modules[instance->address.depth - 1].key;
    ModuleScope scope = world_block_scope(world->scratch, instance->parent, call, key);
    Evaluator ev = world_evaluator(instance->parent, &scope);
    return variable_accept(&ev, decl, argument ? eval_expr(&ev, argument) : NULL,
                           argument ? argument->span : call->span);
}

static bool evaluate(ModuleInstance *instance, const Decl *decl)
{
    World *world = instance->world;
    Slot *slot = world_slot(instance, decl);
    ModuleScope scope = world_scope(instance);
    Evaluator ev = world_evaluator(instance, &scope);

    switch (decl->kind) {
    case DECL_VARIABLE:
        slot->value = world_keep(world, variable_value(instance, decl));
        return !value_is_error(slot->value) &&
               variable_check(&ev, decl,
                              decl->variable.argument ? decl->variable.argument->span : NO_SPAN);
    case DECL_LOCAL:
        slot->value = world_keep(world, eval_expr(&ev, decl->local));
        return !value_is_error(slot->value);
    case DECL_OUTPUT:
        slot->value = world_keep(world, output_eval(&ev, decl));
        return !value_is_error(slot->value);
    case DECL_CALL:
        return expand_call(instance, decl);
    case DECL_CHECK:
        conditions_check(&ev, &decl->assertions, SEVERITY_WARNING, "Check block assertion failed");
        return true;
    case DECL_RESOURCE:
    case DECL_DATA:
    case DECL_END:
        break;
    }
    return true;
}

bool world_evaluate(ModuleInstance *instance, const Decl *decl)
{
    World *world = instance->world;
    size_t first_diag = world->diags->count;
    bool ok = evaluate(instance, decl);
    if (!ok)
        world_slot(instance, decl)->value = &value_error;
    if (instance->parent)
        diags_set_address(world->diags, first_diag, instance->text);
    arena_reset(world->scratch);
    return ok;
}
