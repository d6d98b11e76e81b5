/* The configuration as the state leaves it: resources have their recorded values, and whatever is
 * not recorded is unknown. The console evaluates here, and destroy steps find here what they take
 * from the present. */
#ifndef HCLRUN_ENGINE_RECORDED_SCOPE_H
#define HCLRUN_ENGINE_RECORDED_SCOPE_H

#include "engine/module_tree.h"
#include "state/snapshot.h"

/* Fill in `run` and `inputs`. Nothing is evaluated until it is needed. */
typedef struct RecordedScope RecordedScope;
struct RecordedScope {
    const Run *run;
    const Value *inputs;
    const Snapshot *records;  /* NULL for the state as it then is */
    const Snapshot *external; /* or NULL */
    Diags *diags;             /* NULL to take whatever fails as unknown */
    /* Optional: gives a declaration its value in place of the state, and returns true. */
    bool (*evaluate_anew)(RecordedScope *recorded_scope, ModuleInstance *instance,
                          const Decl *decl);

    ModuleTree *tree;
    bool evaluated;
};

/* The root module, evaluated. */
ModuleInstance *recorded_scope_root(RecordedScope *recorded_scope);

bool resource_has_destroy_steps(const Resource *resource);

/* The removed block that covers `address`, or NULL. `*module` is where it stands, if not NULL. */
const Removed *removed_find(const Config *config, const Address *address, const Module **module);

/* Fills in `owner` for the destroy steps of the instance at `address`, which its block or a removed
 * block must cover. It lives in `arena`. Returns the module instance in which that block stands.
 * Variables and locals are evaluated only for a .prov file, since no other may use them there. */
ModuleInstance *recorded_scope_owner(RecordedScope *recorded_scope, const Address *address,
                                     Arena *arena, StepOwner *owner);

#endif
