/* The module instances of one plan or apply, and the values of their declarations so far. */
#ifndef HCLRUN_ENGINE_MODULE_TREE_H
#define HCLRUN_ENGINE_MODULE_TREE_H

#include "config/evaluate.h"
#include "engine/run.h"

typedef struct ModuleTree ModuleTree;
typedef struct ModuleInstance ModuleInstance;
typedef struct Lease Lease;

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
            bool pending;    /* some instance has an action */
            bool altered;    /* some instance is updated or replaced */
            bool has_unmade; /* some instance is left out, and its value is not all known */
        };
    };
} Slot;

struct ModuleInstance {
    ModuleTree *tree;
    const Module *module;
    ModuleInstance *parent;
    ModuleInstance *older_sibling;
    Address address;
    Str text;
    uint32_t first_slot; /* the number of its first, counted over the whole tree */
    Slot *slots;         /* by Decl.slot */
    EvalCache *cache;
    GHashTable *files_by_expr;       /* see destroy_values/file_reads.c; or NULL */
    const Value *overridden_outputs; /* see Run; such an instance is in no list */
};

typedef struct {
    ModuleInstance **items;
    size_t count;
} ModuleInstances;

struct ModuleTree {
    const Run *run;
    Diags *diags;
    Arena *scratch; /* for one declaration or instance at a time */
    const Value *inputs;
    bool keys_may_be_unknown;
    bool opens_ephemeral; /* or else ephemeral resources are unknown */
    Lease *leases;        /* of those that are open, newest first */
    ModuleInstance *root;
    uint32_t slot_count;
    GHashTable *by_address;
    ModuleInstances *by_call; /* by the call's Decl.order + 1; the root is first */
};

/* It lives in the run's arena, and starts with the root module alone. */
ModuleTree *module_tree_new(const Run *run, const Value *inputs, Diags *diags);

const ModuleInstances *module_tree_instances(const ModuleTree *tree, const Module *module);

/* The module instance that `address` is or lies in, made if need be; NULL if no block calls it. */
ModuleInstance *module_tree_enter(ModuleTree *tree, const Address *address);

/* Finds the value of a variable, local, output, provider block or ephemeral resource, the instances
 * of a call, or the verdict of a check. False after an error, and the value is then &value_error.
 */
bool module_tree_evaluate(ModuleInstance *instance, const Decl *decl);

/* Makes the caller see the outputs found since it last looked. */
void module_tree_publish_outputs(ModuleInstance *caller, const Decl *call);

/* Evaluates count or for_each into the slot. */
bool module_tree_expand(ModuleInstance *instance, const Decl *decl);

/* Gives a resource its value from those of its instances, in the order of its expansion. Adopts
 * `values`. */
void module_tree_set_resource(ModuleInstance *instance, const Decl *decl, const Value **values);

/* The names that the declarations of `instance` see. */
ModuleScope module_tree_scope(ModuleInstance *instance);

/* The same, for one instance of a block that has been expanded. Lives in `arena`. */
ModuleScope module_tree_block_scope(Arena *arena, ModuleInstance *instance, const Decl *decl,
                                    InstanceKey key);

/* Evaluates in `scope`, which is one of `instance`, into the scratch arena. */
Evaluator module_tree_evaluator(ModuleInstance *instance, ModuleScope *scope);

/* Copies a result out of the scratch arena. */
const Value *module_tree_keep(const ModuleTree *tree, const Value *value);

Address module_tree_address(const ModuleInstance *instance, const Decl *decl, InstanceKey key);

static inline Slot *module_tree_slot(const ModuleInstance *instance, const Decl *decl)
{
    return &instance->slots[decl->slot];
}

/* Stores its validations, assertions, or pre- and postconditions. False if it has none. */
bool decl_conditions(const Decl *decl, Conditions sets[2]);

#endif
