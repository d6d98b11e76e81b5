/* The order of destruction, which rests on the state, since the blocks may be gone.
 *
 * An object is destroyed after those that depend on it, at one of three times:
 *
 *   early    before anything is created in its place or in its dependencies. This is the rule.
 *   late     under create_before_destroy: once its dependents have moved to its successor.
 *   rolling  a replacement under lifecycle.parallelism: just before its own creation.
 *
 * Nothing early waits for a creation, and no creation waits for anything late, so there is no
 * cycle. A block cannot roll if one of its dependencies is destroyed early: all its old instances
 * would have to go before that, and all the new ones come after. */
#include "engine/schedule.h"

typedef struct BlockOrder BlockOrder;

/* The recorded and planned instances of one resource block, over all module instances. */
struct BlockOrder {
    Str address;
    BlockOrder **needs;
    size_t need_count;
    size_t needs_visited;
    enum {
        UNSEEN,
        ON_PATH,
        SORTED
    } mark;

    bool destroys_late;
    const Change *early_destroy;      /* one of its own, or NULL */
    const Change *dependency_destroy; /* an early one of what it needs, at any remove; or NULL */

    /* For destroy_order_check: how many of its instances are */
    size_t replaced; /* destroyed and then created, under a lifecycle.parallelism */
    size_t dropped;  /* destroyed early, for good */
    size_t kept;     /* there before the apply and after it, replaced or not */
    bool checked;

    /* Meeting points in the graph. */
    NodeId early_may_start; /* its dependents' early destruction is over */
    NodeId early_done;
    NodeId may_create;
    NodeId late_may_start; /* it and its dependents are created, and their old objects gone */
    NodeId late_done;
};

typedef struct {
    Arena *arena;
    GHashTable *by_address;
    BlockOrder **all;
    size_t count;
    BlockOrder **of_change; /* by the change's number */
} Blocks;

static BlockOrder *block_named(Blocks *blocks, Str address)
{
    BlockOrder *block = g_hash_table_lookup(blocks->by_address, &address);
    if (!block) {
        block = ARENA_NEW(blocks->arena, BlockOrder);
        block->address = address;
        g_hash_table_insert(blocks->by_address, &block->address, block);
        ARENA_APPEND(blocks->arena, blocks->all, blocks->count, block);
    }
    return block;
}

static BlockOrder *block_of(Blocks *blocks, const Address *address)
{
    return block_named(blocks, address_block(blocks->arena, address));
}

static void add_needs(Blocks *blocks, BlockOrder *block, const Str *needs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARENA_APPEND(blocks->arena, block->needs, block->need_count, block_named(blocks, needs[i]));
}

/* A block needs what the state says that it did, and what the configuration says that it does. */
static void collect_blocks(Blocks *blocks, const Config *config, const Dependencies *dependencies,
                           const Snapshot *recorded)
{
    const Object **objects = recorded->objects;
    for (size_t i = 0; i < recorded->object_count; i++) {
        const Object *object = objects[i];
        bool repeats = i > 0 &&
                       address_compare_resources(&objects[i - 1]->address, &object->address) == 0 &&
                       object_same_needs(objects[i - 1], object);
        if (!repeats)
            add_needs(blocks, block_of(blocks, &object->address), object->needs,
                      object->need_count);
    }
    for (size_t i = 0; i < config->decl_count; i++) {
        if (decl_is_resource(config->decls[i]))
            add_needs(blocks, block_named(blocks, config->decls[i]->address), dependencies[i].needs,
                      dependencies[i].need_count);
    }
}

/* Puts each block after those that it needs. The state and the configuration may disagree on which
 * of two depends on the other; the need that closes such a cycle is dropped. */
static void sort_blocks(Blocks *blocks)
{
    BlockOrder **sorted = ARENA_ARRAY(blocks->arena, BlockOrder *, blocks->count);
    BlockOrder **path = ARENA_ARRAY(blocks->arena, BlockOrder *, blocks->count);
    size_t done = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        size_t depth = 0;
        if (blocks->all[i]->mark == UNSEEN)
            path[depth++] = blocks->all[i];
        while (depth) {
            BlockOrder *block = path[depth - 1];
            block->mark = ON_PATH;
            BlockOrder **need = block->needs_visited < block->need_count
                                    ? &block->needs[block->needs_visited]
                                    : NULL;
            if (!need) {
                block->mark = SORTED;
                sorted[done++] = path[--depth];
            } else if ((*need)->mark == UNSEEN) {
                path[depth++] = *need;
            } else if ((*need)->mark == ON_PATH) {
                *need = block->needs[--block->need_count];
            } else {
                block->needs_visited++;
            }
        }
    }
    blocks->all = sorted;
}

static bool is_create_before_destroy(const Snapshot *recorded, const Change *change)
{
    if (change->action != ACTION_DELETE)
        return change->action == ACTION_CREATE_THEN_DELETE;
    const Object *object = snapshot_find(recorded, &change->address);
    return change->deposed.len || (object && object->create_before_destroy);
}

static bool destroys_late(const BlockOrder *block, const Change *change)
{
    return block->destroys_late && change->action != ACTION_DELETE_THEN_CREATE;
}

static bool asks_to_roll(const Change *change)
{
    return change->action == ACTION_DELETE_THEN_CREATE && change->parallelism;
}

/* What a late object needs must last as long as it does. */
static void spread_late_destroys(const Blocks *blocks)
{
    for (size_t i = blocks->count; i-- > 0;) {
        const BlockOrder *block = blocks->all[i];
        for (size_t j = 0; block->destroys_late && j < block->need_count; j++)
            block->needs[j]->destroys_late = true;
    }
}

static void find_early_destroys(const Blocks *blocks, const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        BlockOrder *block = blocks->of_change[i];
        if (action_deletes(change->action) && !destroys_late(block, change) &&
            !block->early_destroy)
            block->early_destroy = change;
    }
    for (size_t i = 0; i < blocks->count; i++) {
        BlockOrder *block = blocks->all[i];
        for (size_t j = 0; j < block->need_count && !block->dependency_destroy; j++) {
            const BlockOrder *need = block->needs[j];
            block->dependency_destroy =
                need->early_destroy ? need->early_destroy : need->dependency_destroy;
        }
    }
}

/* `recorded` has had the plan's moves. The result lives in the tree's scratch arena. */
static Blocks blocks_of_plan(const ModuleTree *tree, const Plan *plan,
                             const Dependencies *dependencies, const Snapshot *recorded)
{
    Blocks blocks = {
        .arena = tree->scratch,
        .by_address = str_table_new(tree->scratch),
        .of_change = ARENA_ARRAY(tree->scratch, BlockOrder *, plan->change_count),
    };
    collect_blocks(&blocks, tree->run->config, dependencies, recorded);
    for (size_t i = 0; i < plan->change_count; i++) {
        BlockOrder *block = blocks.of_change[i] = block_of(&blocks, &plan->changes[i].address);
        block->destroys_late |= is_create_before_destroy(recorded, &plan->changes[i]);
    }
    sort_blocks(&blocks);
    spread_late_destroys(&blocks);
    find_early_destroys(&blocks, plan);
    return blocks;
}

static Diag *refuse_outage(const Run *run, const BlockOrder *block, const Change *change)
{
    const Lifecycle *lifecycle = &decl_at(run->config, &change->address)->resource->lifecycle;
    return diag_error(run->diags, lifecycle->parallelism->span,
                      "%.*s cannot be replaced %u at a time", STR_ARG(block->address),
                      (unsigned)change->parallelism);
}

static void refuse_for_dependency(const Run *run, const BlockOrder *block, const Change *change)
{
    const Change *cause = block->dependency_destroy;
    bool is_replaced = action_replaces(cause->action);
    Str target = address_block(run->arena, &cause->address);
    g_autofree char *quoted = g_shell_quote(cause->address.depth ? cause->text.ptr : target.ptr);

    Diag *diag = refuse_outage(run, block, change);
    diag_detail(diag,
                "It depends on %.*s, which is %s too. The %zu instances to replace would all be "
                "destroyed before that is, and only then would the first be made again.",
                STR_ARG(cause->text), is_replaced ? "replaced" : "destroyed", block->replaced);
    diag_hint(
        diag, "Apply that change first, with -target=%s%s. To allow the outage, raise parallelism.",
        quoted,
        is_replaced ? "; or give its block create_before_destroy, if old and new can exist together"
                    : "");
}

static void refuse_for_keys(const Run *run, const BlockOrder *block, const Change *change)
{
    Diag *diag = refuse_outage(run, block, change);
    diag_detail(diag,
                "None of its keys stays, so all %zu instances would be destroyed before the first "
                "new one is made.",
                block->dropped);
    diag_hint(diag, "Add the new keys in one apply and drop the old in the next, or rename them "
                    "with moved blocks. To allow the outage, raise parallelism.");
}

static void count_instance(BlockOrder *block, const Change *change)
{
    block->replaced += asks_to_roll(change);
    block->dropped += change->action == ACTION_DELETE && !destroys_late(block, change);
    block->kept += change->before && change->after;
}

void destroy_order_check(const ModuleTree *tree, const Plan *plan, const Dependencies *dependencies,
                         const Snapshot *recorded)
{
    bool any_limited = false;
    for (size_t i = 0; i < plan->change_count; i++)
        any_limited |= plan->changes[i].parallelism && action_deletes(plan->changes[i].action);
    if (!any_limited)
        return;

    Blocks blocks = blocks_of_plan(tree, plan, dependencies, recorded);
    for (size_t i = 0; i < plan->change_count; i++)
        count_instance(blocks.of_change[i], &plan->changes[i]);
    for (size_t i = 0; i < plan->change_count; i++) {
        BlockOrder *block = blocks.of_change[i];
        const Change *change = &plan->changes[i];
        if (block->checked || !change->parallelism || !action_creates(change->action))
            continue;
        block->checked = true;
        if (block->dependency_destroy && block->replaced > change->parallelism)
            refuse_for_dependency(tree->run, block, change);
        else if (!block->kept && block->dropped > change->parallelism && !plan->target_count)
            refuse_for_keys(tree->run, block, change);
    }
    arena_reset(tree->scratch);
}

static void add_meeting_points(Schedule *schedule, BlockOrder *block)
{
    NodeId *nodes[] = {&block->early_may_start, &block->early_done, &block->may_create,
                       &block->late_may_start, &block->late_done};
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        *nodes[i] = schedule_add(schedule, (Task){.kind = TASK_WAIT});

    Graph *graph = schedule->graph;
    graph_add_edge(graph, block->early_done, block->early_may_start);
    graph_add_edge(graph, block->may_create, block->early_may_start);
    graph_add_edge(graph, block->late_may_start, block->early_done);
    graph_add_edge(graph, block->late_done, block->late_may_start);
}

static void connect_change(Schedule *schedule, const BlockOrder *block, size_t number)
{
    const Change *change = &schedule->plan->changes[number];
    ChangeNodes *nodes = &schedule->nodes[number];
    Graph *graph = schedule->graph;
    if (change->action != ACTION_NONE)
        graph_add_edge(graph, nodes->make, block->may_create);
    graph_add_edge(graph, block->late_may_start, nodes->make);
    if (!action_deletes(change->action))
        return;

    nodes->rolls = asks_to_roll(change) && !block->dependency_destroy;
    if (nodes->rolls) {
        graph_add_edge(graph, nodes->destroy, block->may_create);
        graph_add_edge(graph, nodes->destroy, nodes->expand);
    } else if (destroys_late(block, change)) {
        graph_add_edge(graph, nodes->destroy, block->late_may_start);
        graph_add_edge(graph, block->late_done, nodes->destroy);
    } else {
        graph_add_edge(graph, nodes->destroy, block->early_may_start);
        graph_add_edge(graph, block->early_done, nodes->destroy);
    }
}

static void connect_dependency(Graph *graph, const BlockOrder *block, const BlockOrder *need)
{
    graph_add_edge(graph, need->early_may_start, block->early_done);
    graph_add_edge(graph, need->late_may_start, block->late_done);
    if (need->early_destroy)
        graph_add_edge(graph, block->may_create, need->early_done);
}

void destroy_order_add_edges(Schedule *schedule)
{
    const Plan *plan = schedule->plan;
    if (plan_tally(plan).destroy == 0)
        return;
    Arena *scratch = schedule->tree->scratch;
    Blocks blocks = blocks_of_plan(schedule->tree, plan, schedule->dependencies,
                                   state_snapshot(schedule->tree->run->state, scratch));
    for (size_t i = blocks.count; i-- > 0;)
        add_meeting_points(schedule, blocks.all[i]);
    for (size_t i = 0; i < plan->change_count; i++)
        connect_change(schedule, blocks.of_change[i], i);
    for (size_t i = 0; i < blocks.count; i++) {
        for (size_t j = 0; j < blocks.all[i]->need_count; j++)
            connect_dependency(schedule->graph, blocks.all[i], blocks.all[i]->needs[j]);
    }
    arena_reset(scratch);
}
