/* Where recorded objects belong now: moved blocks, and adding or dropping count. */
#ifndef HCLRUN_ENGINE_MOVES_H
#define HCLRUN_ENGINE_MOVES_H

#include "engine/run.h"
#include "state/snapshot.h"

/* A recorded object as the plan sees it. */
typedef struct {
    const Object *object; /* at its new address */
    Str text;
    const Address *moved_from; /* or NULL */
    bool claimed;              /* an instance of the configuration has it */
} Prior;

typedef struct {
    Prior *items; /* in the order of state_objects, by their new addresses */
    size_t count;
    GHashTable *current; /* by text; deposed objects are left out */
    Snapshot snapshot;   /* only the objects are set */
} Priors;

/* Leaves the state itself as it is. False after an error. */
bool moves_resolve(const Run *run, Priors *priors);

/* Reports moved blocks that disagree, and each moved or removed block whose source the
 * configuration still asks for. */
void moves_check_blocks(const Run *run, const Plan *plan);

#endif
