#include "tests/unit/unit.h"

#include "engine/graph.h"

static void the_queue_gives_the_lowest_first(void **state)
{
    NodeQueue queue = {0};
    for (NodeId i = 0; i < 1000; i++)
        queue_push(*state, &queue, i * 387 % 1000 + 1);
    for (NodeId expected = 1; expected <= 1000; expected++)
        assert_int_equal(queue_pop(&queue), expected);
    assert_int_equal(queue_pop(&queue), 0);
}

static void a_node_waits_for_all_that_it_needs(void **state)
{
    Graph *graph = graph_new(*state);
    NodeId top = graph_add_node(graph);
    NodeId left = graph_add_node(graph);
    NodeId right = graph_add_node(graph);
    graph_add_edge(graph, top, left);
    graph_add_edge(graph, top, right);
    graph_start(graph);

    assert_int_equal(graph_take_ready(graph), left);
    assert_int_equal(graph_take_ready(graph), right);
    graph_finish(graph, right);
    assert_int_equal(graph_take_ready(graph), 0);
    graph_finish(graph, left);
    assert_int_equal(graph_take_ready(graph), top);
    assert_false(graph_is_finished(graph));
    graph_finish(graph, top);
    assert_true(graph_is_finished(graph));
}

static void a_long_chain_runs_in_order(void **state)
{
    enum {
        LENGTH = 200000
    };
    Graph *graph = graph_new(*state);
    for (NodeId node = 1; node <= LENGTH; node++)
        graph_add_edge(graph, node - 1, graph_add_node(graph));
    graph_start(graph);
    for (NodeId expected = LENGTH; expected > 0; expected--) {
        assert_int_equal(graph_take_ready(graph), expected);
        graph_finish(graph, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_queue_gives_the_lowest_first),
        ARENA_TEST(a_node_waits_for_all_that_it_needs),
        ARENA_TEST(a_long_chain_runs_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
