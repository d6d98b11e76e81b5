/* The module instances of one walk over the configuration, and the values found so far. */
#ifndef HCLRUN_ENGINE_MODULE_TREE_H
#define HCLRUN_ENGINE_MODULE_TREE_H

#include "config/evaluate.h"
#include "engine/run.h"

typedef struct World World;
typedef struct ModuleInstance ModuleInstance;

/* One declaration within one module instance. */
typedef struct {
    const Value *value;  /* NULL until it is known; for a call, until it is asked for */
    Expansion expansion; /* resource, data, call */
    union {
        struct {                          /* call */
            ModuleInstance **children;    /* one for each key of `expansion` */
            ModuleInstance *newest_child; /* of all that were made, by expanding or entering */
        };
        struct { /* resource, data: while planning */
            uint32_t first_change;
            uint32_t change_count;
            bool pending; /* some instance has an action */
            bool altered; /* some instance is updated or replaced */
        };
    };
} Slot;

struct ModuleInstance {
    World *world;
    const Module *module;
    ModuleInstance *parent;
    ModuleInstance *older_sibling;
    Address address;
    Str text;
    uint32_t first_slot; /* numbers the slots of the whole world */
    Slot *slots;         /* by Decl.slot */
    EvalCache *cache;
};

typedef struct {
    ModuleInstance **items;
    size_t count;
} ModuleInstances;

struct World {
    const Run *run;
    Diags *diags;
    Arena *scratch; /* for one declaration or instance at a time */
    const Value *inputs;
    bool keys_may_be_unknown;
    ModuleInstance *root;
    uint32_t slot_count;
    GHashTable *by_address;
    ModuleInstances *by_call; /* by the call's Decl.order + 1; the root is first */
};

/* It lives in the run's arena, and starts with the root module alone. */
World *world_new(const Run *run, const Value *inputs, Diags *diags);

const ModuleInstances *world_instances(const World *world, const Module *module);

/* The module instance that `address` is or lies in, made if need be; NULL if no block calls it. */
ModuleInstance *world_enter(World *world, const Address *address);

/* Finds the value of a variable, local or output, the instances of a call, or the verdict of a
 * check. False after an error, and the value is then &value_error. */
bool world_evaluate(ModuleInstance *instance, const Decl *decl);

/* Makes the caller see the outputs found since it last looked. */
void world_publish_outputs(ModuleInstance *caller, const Decl *call);

/* Evaluates count or for_each into the slot. */
bool world_expand(ModuleInstance *instance, const Decl *decl);

/* Gives a resource its value from those of its instances, in the order of its expansion. Adopts
 * `values`. */
void world_set_resource(ModuleInstance *instance, const Decl *decl, const Value **values);

/* The names that the declarations of `instance` see. */
ModuleScope world_scope(ModuleInstance *instance);

/* The same, for one instance of a block that has been expanded. Lives in `arena`. */
ModuleScope world_block_scope(Arena *arena, ModuleInstance *instance, const Decl *decl,
                              InstanceKey key);

/* Evaluates in `scope`, which is one of `instance`, into the scratch arena. */
Evaluator world_evaluator(ModuleInstance *instance, ModuleScope *scope);

/* Copies a result out of the scratch arena. */
const Value *world_keep(const World *world, const Value *value);

Address world_address(const ModuleInstance *instance, const Decl *decl, InstanceKey key);

static inline Slot *world_slot(const ModuleInstance *instance, const Decl *decl)
{
    return &instance->slots[decl->slot];
}

static inline bool decl_is_resource(const Decl *decl)
{
    return decl->kind == DECL_RESOURCE || decl->kind == DECL_DATA;
}

/* Stores its validations, assertions, or pre- and postconditions. False if it has none. */
bool decl_conditions(const Decl *decl, Conditions sets[2]);

#endif
