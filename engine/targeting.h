/* What a partial plan takes in, and whether -target and -replace name anything. */
#ifndef HCLRUN_ENGINE_TARGETING_H
#define HCLRUN_ENGINE_TARGETING_H

#include "engine/module_tree.h"
#include "state/snapshot.h"

typedef struct {
    const Address *targets; /* with none, every address is named */
    size_t target_count;
    bool *named;    /* by Decl.order: a target names some of its instances */
    bool *selected; /* likewise: it is named, is needed, or is an output of what is */
} Targeting;

Targeting targeting_new(const Run *run, const Plan *plan);

/* Whether `target` names the block, or a module around it, whatever the keys. */
bool targeting_names_block(const Address *target, const Decl *decl);

/* Whether `address` lies within a target. */
bool targeting_names(const Targeting *targeting, const Address *address);

/* Whether the plan covers this instance: a target names it, or needs its whole block. */
bool targeting_takes(const Targeting *targeting, const Decl *decl, const Address *address);

/* The value of an instance that a plan leaves out. Whatever has yet to be made is unknown, and has
 * `marks`. `record` may be NULL, and so may `external`, which is Terraform's state. */
const Value *targeting_recorded_value(Arena *arena, const Decl *decl, const Address *address,
                                      const Object *record, const Snapshot *external, Marks marks);

/* Warns of each target that names nothing in the finished plan. An address of -replace for which it
 * makes no new instance is an error. */
void targeting_check(const Run *run, const Plan *plan, const Address *replace,
                     size_t replace_count);

#endif
