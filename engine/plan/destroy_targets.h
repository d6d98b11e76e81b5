/* What a destroy takes along with its targets: all that depends on them, however indirectly. */
#ifndef HCLRUN_ENGINE_PLAN_DESTROY_TARGETS_H
#define HCLRUN_ENGINE_PLAN_DESTROY_TARGETS_H

#include "engine/dependencies.h"
#include "engine/targeting.h"
#include "state/snapshot.h"

typedef struct DestroyTargets DestroyTargets;

/* As in Terraform, goes by what `records` say that they need. Lives in the run's arena. */
const DestroyTargets *destroy_targets_of(const Run *run, const Targeting *targeting,
                                         const Dependencies *dependencies, const Snapshot *records);

bool destroy_targets_contain(const DestroyTargets *destroy_targets, Arena *scratch,
                             const Address *address);

#endif
