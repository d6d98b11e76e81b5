/* What a destroy takes along with its targets: all that depends on them, however indirectly. */
#ifndef HCLRUN_ENGINE_PLAN_DESTROY_TARGETS_H
#define HCLRUN_ENGINE_PLAN_DESTROY_TARGETS_H

#include "engine/dependencies.h"
#include "engine/targeting.h"
#include "state/tfstate/tfstate.h"

typedef struct Fallout Fallout;

/* As in Terraform, goes by what `records` say that they need. Lives in the run's arena. */
const Fallout *fallout_of(const Run *run, const Selection *selection, const Ancestry *ancestry,
                          const Snapshot *records);

bool fallout_contains(const Fallout *fallout, Arena *scratch, const Address *address);

#endif
