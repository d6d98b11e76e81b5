#include "engine/graph.h"

/* A binary heap. */
void queue_push(Arena *arena, NodeQueue *queue, NodeId node)
{
    if (queue->count == queue->capacity)
        queue->items = arena_grow(arena, queue->items, queue->capacity++, sizeof node);
    size_t at = queue->count++;
    for (; at > 0 && queue->items[(at - 1) / 2] > node; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = node;
}

NodeId queue_pop(NodeQueue *queue)
{
    if (queue->count == 0)
        return 0;
    NodeId *items = queue->items;
    NodeId lowest = items[0];
    NodeId last = items[--queue->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        child += child + 1 < queue->count && items[child + 1] < items[child];
        if (last <= items[child])
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return lowest;
}

typedef struct Waiter {
    const struct Waiter *next;
    NodeId node;
} Waiter;

typedef struct {
    const Waiter *waiters;
    uint32_t unfinished_needs;
} Node;

struct Graph {
    Arena *arena;
    Node *nodes;
    size_t count;
    size_t finished;
    NodeQueue ready;
};

Graph *graph_new(Arena *arena)
{
    Graph *graph = ARENA_NEW(arena, Graph);
    graph->arena = arena;
    return graph;
}

NodeId graph_add_node(Graph *graph)
{
    ARENA_APPEND(graph->arena, graph->nodes, graph->count, (Node){0});
    return (NodeId)graph->count;
}

void graph_add_edge(Graph *graph, NodeId node, NodeId needs)
{
    if (!node || !needs)
        return;
    Waiter *waiter = ARENA_NEW(graph->arena, Waiter);
    *waiter = (Waiter){graph->nodes[needs - 1].waiters, node};
    graph->nodes[needs - 1].waiters = waiter;
    graph->nodes[node - 1].unfinished_needs++;
}

void graph_start(Graph *graph)
{
    for (NodeId node = 1; node <= graph->count; node++) {
        if (graph->nodes[node - 1].unfinished_needs == 0)
            queue_push(graph->arena, &graph->ready, node);
    }
}

NodeId graph_take_ready(Graph *graph)
{
    return queue_pop(&graph->ready);
}

void graph_finish(Graph *graph, NodeId node)
{
    graph->finished++;
    for (const Waiter *waiter = graph->nodes[node - 1].waiters; waiter; waiter = waiter->next) {
        if (--graph->nodes[waiter->node - 1].unfinished_needs == 0)
            queue_push(graph->arena, &graph->ready, waiter->node);
    }
}

bool graph_is_finished(const Graph *graph)
{
    return graph->finished == graph->count;
}
