/* The order of destruction.
 *
 * An object is destroyed after those that depend on it, at one of three times:
 *
 *   early    before anything is created in its place or in its dependencies. This is the rule.
 *   late     under create_before_destroy: once its dependents have moved to its successor.
 *   rolling  a replacement in a resource with a rollout: just before its own creation.
 *
 * Nothing early waits for a creation, and no creation waits for anything late, so there is no
 * cycle. A block cannot roll if one of its dependencies is destroyed early: all its old instances
 * would have to go before that, and all the new ones come after.
 *
 * In a module with a rollout, this order holds within each instance. */
#include "engine/destroy_blocks.h"
#include "engine/schedule.h"

/* The meeting points of one block in the graph. */
typedef struct {
    NodeId early_may_start; /* its dependents' early destruction is over */
    NodeId early_done;
    NodeId parts_done; /* the same, but in a block that is split it follows all the parts' */
    NodeId may_create;
    NodeId late_may_start; /* it and its dependents are created, and their old objects gone */
    NodeId late_done;
} BlockNodes;

static NodeId add_meeting_point(Schedule *schedule, NodeId after)
{
    NodeId node = schedule_add(schedule, (Task){.kind = TASK_WAIT});
    graph_add_edge(schedule->graph, node, after);
    return node;
}

static BlockNodes add_meeting_points(Schedule *schedule, const DestroyBlock *block)
{
    BlockNodes nodes = {.early_may_start = add_meeting_point(schedule, 0)};
    nodes.early_done = add_meeting_point(schedule, nodes.early_may_start);
    nodes.parts_done = block->is_split ? add_meeting_point(schedule, 0) : nodes.early_done;
    nodes.may_create = add_meeting_point(schedule, nodes.early_may_start);
    nodes.late_may_start = add_meeting_point(schedule, nodes.early_done);
    nodes.late_done = add_meeting_point(schedule, nodes.late_may_start);
    return nodes;
}

static void connect_change(Schedule *schedule, const DestroyBlock *block, const BlockNodes *meeting,
                           size_t number)
{
    const Change *change = &schedule->plan->changes[number];
    ChangeNodes *nodes = &schedule->nodes[number];
    Graph *graph = schedule->graph;
    if (change->action != ACTION_NONE)
        graph_add_edge(graph, nodes->make, meeting->may_create);
    graph_add_edge(graph, meeting->late_may_start, nodes->make);
    if (!action_deletes(change->action))
        return;

    if (asks_to_roll(schedule->rollouts->of_change[number], change) && !block->dependency_destroy) {
        graph_add_edge(graph, nodes->destroy, meeting->may_create);
        graph_add_edge(graph, nodes->destroy, nodes->expand);
    } else if (destroys_late(block, change)) {
        nodes->is_late = true;
        graph_add_edge(graph, nodes->destroy, meeting->late_may_start);
        graph_add_edge(graph, meeting->late_done, nodes->destroy);
    } else {
        nodes->is_awaited = block->dependency_destroy;
        nodes->awaited_depth = block->dependency_depth;
        graph_add_edge(graph, nodes->destroy, meeting->early_may_start);
        graph_add_edge(graph, meeting->early_done, nodes->destroy);
    }
}

/* A module instance is replaced in its turn, which may come after what it needs has been updated.
 */
static bool waits_for_turn(const DestroyBlock *block, const DestroyBlock *need)
{
    return member_depth(need->module) < member_depth(block->module) && block->module->stays &&
           !need->early_destroy && !need->dependency_destroy;
}

static void connect_needs(Graph *graph, const DestroyBlock *block, const BlockNodes *all)
{
    const BlockNodes *own = &all[block->number];
    for (size_t i = 0; i < block->need_count; i++) {
        const DestroyBlock *need = block->needs[i];
        const BlockNodes *needed = &all[need->number];
        if (!waits_for_turn(block, need))
            graph_add_edge(graph, needed->early_may_start, own->early_done);
        graph_add_edge(graph, needed->late_may_start, own->late_done);
        if (need->early_destroy)
            graph_add_edge(graph, block->is_split ? own->parts_done : own->may_create,
                           needed->parts_done);
    }
}

void destroy_order_add_edges(Schedule *schedule)
{
    const Plan *plan = schedule->plan;
    if (plan_tally(plan).destroy == 0)
        return;
    Arena *scratch = schedule->tree->scratch;
    DestroyBlocks blocks =
        destroy_blocks_of(schedule->tree, plan, schedule->dependencies, schedule->rollouts,
                          state_snapshot(schedule->tree->run->state, scratch));
    BlockNodes *nodes = ARENA_ARRAY(scratch, BlockNodes, blocks.count);
    for (size_t i = blocks.count; i-- > 0;)
        nodes[i] = add_meeting_points(schedule, blocks.all[i]);
    for (size_t i = 0; i < plan->change_count; i++)
        connect_change(schedule, blocks.of_change[i], &nodes[blocks.of_change[i]->number], i);
    for (size_t i = 0; i < blocks.count; i++)
        connect_needs(schedule->graph, blocks.all[i], nodes);
    arena_reset(scratch);
}
