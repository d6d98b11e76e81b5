#include "engine/recorded_scope.h"

static const Value *recorded_instance(const Hindsight *hindsight, const Decl *decl,
                                      const Address *address)
{
    Arena *arena = hindsight->run->arena;
    const Object *record = snapshot_find(hindsight->records, address);
    const Object *object = record;
    if (!decl->resource->schema)
        object = hindsight->external ? snapshot_find(hindsight->external, address) : NULL;
    if (!object)
        return value_unknown(arena, &type_dynamic);
    return steps_attach(arena, decl->resource, object->value, record ? record->steps : NULL,
                        record ? record->step_count : 0, NULL, 0);
}

static void recall_resource(const Hindsight *hindsight, ModuleInstance *instance, const Decl *decl)
{
    world_expand(instance, decl);
    const Expansion *expansion = &world_slot(instance, decl)->expansion;
    const Value **values = ARENA_ARRAY(hindsight->run->arena, const Value *, expansion->count);
    for (size_t i = 0; i < expansion->count; i++) {
        Address address = world_address(instance, decl, expansion_key(expansion, i));
        values[i] = recorded_instance(hindsight, decl, &address);
    }
    world_set_resource(instance, decl, values);
    arena_reset(instance->world->scratch);
}

static void recall(const Hindsight *hindsight, ModuleInstance *instance, const Decl *decl)
{
    if (decl_is_resource(decl))
        recall_resource(hindsight, instance, decl);
    else if (decl->kind != DECL_CHECK && !world_evaluate(instance, decl) && !hindsight->diags)
        world_slot(instance, decl)->value = value_unknown(hindsight->run->arena, &type_dynamic);
    if (decl->kind == DECL_OUTPUT && instance->parent)
        world_publish_outputs(instance->parent, instance->module->call);
}

static World *world_of(Hindsight *hindsight)
{
    if (!hindsight->world) {
        hindsight->world = world_new(hindsight->run, hindsight->inputs, hindsight->diags);
        hindsight->world->keys_may_be_unknown = true;
    }
    return hindsight->world;
}

ModuleInstance *hindsight_root(Hindsight *hindsight)
{
    World *world = world_of(hindsight);
    if (hindsight->evaluated)
        return world->root;
    hindsight->evaluated = true;

    const Run *run = hindsight->run;
    if (!hindsight->records)
        hindsight->records = state_snapshot(run->state, run->arena);
    /* Module instances that count or for_each no longer asks for still have their variables. */
    for (size_t i = 0; i < hindsight->records->object_count; i++) {
        world_enter(world, &hindsight->records->objects[i]->address);
        arena_reset(world->scratch);
    }

    Diags dropped = {0};
    world->diags = hindsight->diags ? hindsight->diags : &dropped;
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl->kind == DECL_OUTPUT && !decl->module->parent)
            continue;
        const ModuleInstances *instances = world_instances(world, decl->module);
        for (size_t j = 0; j < instances->count; j++)
            recall(hindsight, instances->items[j], decl);
    }
    world->diags = hindsight->diags;
    diags_clear(&dropped);
    return world->root;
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

typedef struct {
    Hindsight *hindsight;
    ModuleInstance *instance;
} LateScope;

static const Value *value_when_asked(void *context, const Decl *decl)
{
    const LateScope *late = context;
    hindsight_root(late->hindsight);
    return world_scope(late->instance).value_of(late->instance, decl);
}

bool hindsight_owner(Hindsight *hindsight, const Address *address, StepOwner *owner)
{
    const Run *run = hindsight->run;
    const Decl *decl = decl_at(run->config, address);
    const Module *module = decl ? decl->module : NULL;
    const Removed *removed = decl ? NULL : removed_find(run->config, address, &module);
    if (!module)
        return false;

    World *world = world_of(hindsight);
    LateScope *late = ARENA_NEW(run->arena, LateScope);
    *late = (LateScope){hindsight, world_enter(world, &(Address){address->modules, module->depth})};
    arena_reset(world->scratch);
    *owner = (StepOwner){
        .decl = decl,
        .resource = decl ? decl->resource : &removed->steps,
        .in_prov = decl ? decl->in_prov : removed->in_prov,
        .scope = module_scope(module, run->cwd, value_when_asked, late),
    };
    owner->scope.owner = decl;
    owner->scope.repetition = expansion_repetition(run->arena, NULL, address->key);
    return true;
}
