/* What some instances take along: all that depends on them, or all that they need, however
 * indirectly. Dependencies are between blocks, but one that stays inside a module does not reach
 * into the module's other instances. */
#ifndef HCLRUN_ENGINE_PLAN_REACH_H
#define HCLRUN_ENGINE_PLAN_REACH_H

#include "engine/dependencies.h"
#include "state/snapshot.h"

typedef struct Reach Reach;

typedef enum {
    REACH_DEPENDENTS,
    REACH_NEEDS,
} ReachDirection;

/* Goes by what `records` say that they need, as Terraform does; for a block with none, and if
 * `records` is NULL, by the configuration. Lives in the run's arena, and is empty at first. */
Reach *reach_new(const Run *run, ReachDirection direction, const Dependencies *dependencies,
                 const Snapshot *records);

/* Adds what the instances of `block` within the module instance of `within` take along. They are
 * not added themselves. */
void reach_from(Reach *reach, Str block, const Address *within);

/* The same for a recorded object. */
void reach_from_object(Reach *reach, const Object *object);

bool reach_contains(const Reach *reach, Arena *scratch, const Address *address);

/* Whether it has `block` in every module instance. */
bool reach_contains_block(const Reach *reach, Arena *scratch, Str block);

#endif
