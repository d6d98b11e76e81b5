/* What -target takes in. */
#ifndef HCLRUN_ENGINE_TARGETING_H
#define HCLRUN_ENGINE_TARGETING_H

#include "engine/module_tree.h"

typedef struct {
    const Address *targets; /* with none, everything is selected */
    size_t target_count;
    bool *named;    /* by Decl.order: a target names some of its instances */
    bool *selected; /* likewise: it is named, is needed, or is an output of what is */
} Targeting;

Targeting targeting_new(const Run *run, const Plan *plan);

/* Whether `address` lies within a target. */
bool targeting_names(const Targeting *targeting, const Address *address);

/* Of a block that a target names, only those instances are taken. Of one that is needed, all are.
 */
bool targeting_takes(const Targeting *targeting, const Decl *decl, const Address *address);

#endif
