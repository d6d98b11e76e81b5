/* The blocks of a plan and its state, as the order of destruction sees them. That order rests on
 * the state, since the blocks may be gone from the configuration. */
#ifndef HCLRUN_ENGINE_DESTROY_BLOCKS_H
#define HCLRUN_ENGINE_DESTROY_BLOCKS_H

#include "engine/dependencies.h"
#include "engine/rollouts.h"

typedef struct DestroyBlock DestroyBlock;

/* The recorded and planned instances of one resource block, over all module instances. A module
 * with a rollout is taken an instance at a time, so there the block is split into one for each. */
struct DestroyBlock {
    Str address;
    const Member *module; /* the member that it is confined to, or NULL */
    bool is_split;        /* it only stands for its parts, which are its `needs` */
    DestroyBlock **needs;
    size_t need_count;
    size_t number; /* its place in DestroyBlocks.all */

    bool destroys_late;
    const Change *early_destroy;      /* one of its own, or NULL */
    const Change *dependency_destroy; /* an early one of what it needs, at any remove; or NULL */
    uint32_t dependency_depth;        /* of the innermost member that holds both that and this */

    /* For sorting. */
    size_t needs_visited;
    enum {
        UNSEEN,
        ON_PATH,
        SORTED
    } mark;
};

typedef struct {
    DestroyBlock **all; /* each after those that it needs */
    size_t count;
    DestroyBlock **of_change; /* by the change's number */
} DestroyBlocks;

/* `recorded` has had the plan's moves. The result lives in the tree's scratch arena. */
DestroyBlocks destroy_blocks_of(const ModuleTree *tree, const Plan *plan,
                                const Dependencies *dependencies, const Rollouts *rollouts,
                                const Snapshot *recorded);

/* For a change of `block` that deletes: whether that waits until the successors are made. */
static inline bool destroys_late(const DestroyBlock *block, const Change *change)
{
    return block->destroys_late && change->action != ACTION_DELETE_THEN_CREATE;
}

/* Whether the change is a replacement in a resource that has a rollout. */
static inline bool asks_to_roll(const Member *member, const Change *change)
{
    return change->action == ACTION_DELETE_THEN_CREATE && member != member_module(member);
}

#endif
