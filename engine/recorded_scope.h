/* The configuration as the state leaves it: resources have their recorded values, and whatever is
 * not recorded is unknown. The console and destroy steps evaluate here. */
#ifndef HCLRUN_ENGINE_RECORDED_SCOPE_H
#define HCLRUN_ENGINE_RECORDED_SCOPE_H

#include "engine/module_tree.h"
#include "state/tfstate/tfstate.h"

/* Fill in `run` and `inputs`. Nothing is evaluated until a value is asked for, since most destroy
 * steps need only `self`. */
typedef struct {
    const Run *run;
    const Value *inputs;
    const Snapshot *records;  /* NULL for the state as it then is */
    const Snapshot *external; /* or NULL */
    Diags *diags;             /* NULL to take whatever fails as unknown */
    ModuleTree *tree;
    bool evaluated;
} RecordedScope;

/* The root module, evaluated. */
ModuleInstance *recorded_scope_root(RecordedScope *recorded_scope);

/* The removed block that covers `address`, or NULL. `*module` is where it stands, if not NULL. */
const Removed *removed_find(const Config *config, const Address *address, const Module **module);

/* Finds the resource or removed block that holds the destroy steps of the instance at `address`.
 * False if there is none. */
bool recorded_scope_owner(RecordedScope *recorded_scope, const Address *address, StepOwner *owner);

#endif
