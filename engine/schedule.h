/* A plan as a graph of tasks. Blocks meet at one node, so that two blocks of 5,000 instances share
 * a few edges and not 25 million. */
#ifndef HCLRUN_ENGINE_SCHEDULE_H
#define HCLRUN_ENGINE_SCHEDULE_H

#include "engine/dependencies.h"
#include "engine/graph.h"
#include "engine/rollouts.h"
#include "state/snapshot.h"

typedef enum {
    TASK_WAIT,     /* only a meeting point */
    TASK_EVALUATE, /* a declaration that is no resource */
    TASK_PUBLISH,  /* an output is known in every instance of a call in `module` */
    TASK_EXPAND,   /* before a resource's instances */
    TASK_GATHER,   /* after them */
    TASK_MAKE,     /* creates, updates, reads or keeps an instance */
    TASK_DESTROY,  /* destroys or forgets one */
} TaskKind;

typedef struct {
    TaskKind kind;
    ModuleInstance *module; /* NULL for TASK_WAIT and TASK_DESTROY */
    const Decl *decl;       /* NULL for TASK_WAIT, and where the block is gone */
    const Change *change;   /* for the last two kinds */
} Task;

/* The nodes of one change; 0 where it has no such half. */
typedef struct {
    NodeId make;
    NodeId destroy;
    NodeId expand; /* with `make`: its block's TASK_EXPAND, which follows all that it needs */
    bool is_late;  /* `destroy` follows the creations, as under create_before_destroy */
    /* The destruction of something that it needs waits for `destroy`; see DestroyBlock. */
    bool is_awaited;
    uint32_t awaited_depth;
} ChangeNodes;

typedef struct {
    ModuleTree *tree;
    const Plan *plan;
    const Dependencies *dependencies;
    const Rollouts *rollouts;
    Graph *graph;
    Task *tasks; /* by NodeId - 1 */
    size_t task_count;
    ChangeNodes *nodes; /* by the change's number */
} Schedule;

/* `tree` has only its root so far. The state has had the plan's moves. */
Schedule *schedule_new(ModuleTree *tree, const Plan *plan);

NodeId schedule_add(Schedule *schedule, Task task);

static inline const ChangeNodes *schedule_nodes_of(const Schedule *schedule, const Change *change)
{
    return &schedule->nodes[change - schedule->plan->changes];
}

/* Adds the edges that order destruction. */
void destroy_order_add_edges(Schedule *schedule);

#endif
