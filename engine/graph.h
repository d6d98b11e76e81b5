/* Dependency order. Knows node numbers only, not what a node stands for. */
#ifndef HCLRUN_ENGINE_GRAPH_H
#define HCLRUN_ENGINE_GRAPH_H

#include "base/arena.h"

#include <stdint.h>

/* Counts from 1; 0 is no node. */
typedef uint32_t NodeId;

/* Nodes, lowest number first. A zeroed queue is empty. */
typedef struct {
    NodeId *items;
    size_t count;
    size_t capacity;
} NodeQueue;

void queue_push(Arena *arena, NodeQueue *queue, NodeId node);
NodeId queue_pop(NodeQueue *queue); /* 0 if it is empty */

typedef struct Graph Graph;

/* The graph lives as long as `arena`. */
Graph *graph_new(Arena *arena);
NodeId graph_add_node(Graph *graph);

/* Makes `node` wait for `needs`. Does nothing if either is 0. Edges must form no cycle. */
void graph_add_edge(Graph *graph, NodeId node, NodeId needs);

/* Ends the adding. */
void graph_start(Graph *graph);

/* Takes the lowest-numbered node whose needs have all finished, so runs repeat; or 0. */
NodeId graph_take_ready(Graph *graph);

/* Releases the nodes that waited for `node`. Those behind one that never finishes never run. */
void graph_finish(Graph *graph, NodeId node);

bool graph_is_finished(const Graph *graph);

#endif
