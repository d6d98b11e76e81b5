/* The order of destruction, which rests on the state: the blocks may be gone.
 *
 * An object is destroyed after those that depend on it. Most go early, before whatever is made in
 * their place or in their dependencies. Those under create_before_destroy go late, when their
 * dependents have been moved over. Nothing early waits for what is made, and nothing made waits
 * for what is late, so no cycle can form between the three.
 *
 * A rolling replacement would take its whole block down if it went early and then waited for a
 * dependency. So unless a dependency is destroyed too, both its halves count as making. If one
 * is, every old instance must go before it, and every new one waits for that, so the plan warns. */
#include "engine/schedule.h"

typedef struct Group Group;

/* The recorded and planned instances of one block, over all module instances. */
struct Group {
    Str address;
    Group **needs;
    size_t need_count;
    size_t needs_visited;
    enum {
        UNSEEN,
        ON_PATH,
        SORTED
    } mark;
    bool late;
    const Change *early;      /* one of its own that destroys early, or NULL */
    const Change *undermined; /* the same of something that it needs, however indirectly */
    size_t rolling;           /* how many of its instances are replaced under a parallelism */
    NodeId clear;             /* its dependents' early destruction is over */
    NodeId gone;              /* and so is its own */
    NodeId may_make;
    NodeId settled; /* it and its dependents are made, and the dependents' old objects are gone */
    NodeId ended;   /* and so are its own */
};

typedef struct {
    Arena *arena;
    GHashTable *by_address;
    Group **all;
    size_t count;
    Group **owners; /* by the change's number */
} Groups;

static Group *group_named(Groups *groups, Str address)
{
    Group *group = g_hash_table_lookup(groups->by_address, &address);
    if (!group) {
        group = ARENA_NEW(groups->arena, Group);
        group->address = address;
        g_hash_table_insert(groups->by_address, &group->address, group);
        ARENA_APPEND(groups->arena, groups->all, groups->count, group);
    }
    return group;
}

static Group *group_of(Groups *groups, const Address *address)
{
    return group_named(groups, address_block(groups->arena, address));
}

static void add_needs(Groups *groups, Group *group, const Str *needs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARENA_APPEND(groups->arena, group->needs, group->need_count, group_named(groups, needs[i]));
}

static void collect_groups(Groups *groups, const Config *config, const Dependencies *dependencies,
                           const Snapshot *recorded)
{
    const Object **objects = recorded->objects;
    for (size_t i = 0; i < recorded->object_count; i++) {
        const Object *object = objects[i];
        bool repeats = i > 0 &&
                       address_compare_resources(&objects[i - 1]->address, &object->address) == 0 &&
                       object_same_needs(objects[i - 1], object);
        if (!repeats)
            add_needs(groups, group_of(groups, &object->address), object->needs,
                      object->need_count);
    }
    for (size_t i = 0; i < config->decl_count; i++) {
        if (decl_is_resource(config->decls[i]))
            add_needs(groups, group_named(groups, config->decls[i]->address), dependencies[i].needs,
                      dependencies[i].need_count);
    }
}

/* Puts each group after those that it needs. The state and the configuration may disagree on which
 * of two depends on the other; the need that closes such a cycle is dropped. */
static void sort_groups(Groups *groups)
{
    Group **sorted = ARENA_ARRAY(groups->arena, Group *, groups->count);
    Group **path = ARENA_ARRAY(groups->arena, Group *, groups->count);
    size_t done = 0;
    for (size_t i = 0; i < groups->count; i++) {
        size_t depth = 0;
        if (groups->all[i]->mark == UNSEEN)
            path[depth++] = groups->all[i];
        while (depth) {
            Group *group = path[depth - 1];
            group->mark = ON_PATH;
            Group **need = group->needs_visited < group->need_count
                               ? &group->needs[group->needs_visited]
                               : NULL;
            if (!need) {
                group->mark = SORTED;
                sorted[done++] = path[--depth];
            } else if ((*need)->mark == UNSEEN) {
                path[depth++] = *need;
            } else if ((*need)->mark == ON_PATH) {
                *need = group->needs[--group->need_count];
            } else {
                group->needs_visited++;
            }
        }
    }
    groups->all = sorted;
}

static bool outlives_successor(const Snapshot *recorded, const Change *change)
{
    if (change->action != ACTION_DELETE)
        return change->action == ACTION_CREATE_THEN_DELETE;
    const Object *object = snapshot_find(recorded, &change->address);
    return change->deposed.len || (object && object->create_before_destroy);
}

static void add_meeting_points(Schedule *schedule, Group *group)
{
    NodeId *nodes[] = {&group->clear, &group->gone, &group->may_make, &group->settled,
                       &group->ended};
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        *nodes[i] = schedule_add(schedule, (Task){TASK_WAIT});
    }
    Graph *graph = schedule->graph;
    graph_add_edge(graph, group->gone, group->clear);
    graph_add_edge(graph, group->may_make, group->clear);
    graph_add_edge(graph, group->settled, group->gone);
    graph_add_edge(graph, group->ended, group->settled);
}

static bool goes_late(const Group *group, const Change *change)
{
    return group->late && change->action != ACTION_DELETE_THEN_CREATE;
}

static bool rolls(const Change *change)
{
    return change->action == ACTION_DELETE_THEN_CREATE && change->parallelism;
}

static void find_early(const Groups *groups, const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        Group *group = groups->owners[i];
        if (action_deletes(change->action) && !goes_late(group, change) && !group->early)
            group->early = change;
    }
    for (size_t i = 0; i < groups->count; i++) {
        Group *group = groups->all[i];
        for (size_t j = 0; j < group->need_count && !group->undermined; j++) {
            const Group *need = group->needs[j];
            group->undermined = need->early ? need->early : need->undermined;
        }
    }
}

/* Finds what goes early and what late. `recorded` has had the plan's moves. */
static Groups survey(const ModuleTree *tree, const Plan *plan, const Dependencies *dependencies,
                     const Snapshot *recorded)
{
    Groups groups = {tree->scratch, str_table_new(tree->scratch),
                     .owners = ARENA_ARRAY(tree->scratch, Group *, plan->change_count)};
    collect_groups(&groups, tree->run->config, dependencies, recorded);
    for (size_t i = 0; i < plan->change_count; i++) {
        Group *group = groups.owners[i] = group_of(&groups, &plan->changes[i].address);
        group->late = group->late || outlives_successor(recorded, &plan->changes[i]);
    }
    sort_groups(&groups);
    for (size_t i = groups.count; i-- > 0;) {
        const Group *group = groups.all[i];
        for (size_t j = 0; group->late && j < group->need_count; j++)
            group->needs[j]->late = true;
    }
    find_early(&groups, plan);
    return groups;
}

static void warn_of_outage(const Run *run, const Group *group, const Change *change)
{
    const Change *cause = group->undermined;
    Diag *diag = diag_warning(
        run->diags, decl_at(run->config, &change->address)->resource->lifecycle.parallelism->span,
        "%.*s will not be replaced %u at a time", STR_ARG(group->address),
        (unsigned)change->parallelism);
    diag_detail(
        diag,
        "It depends on %.*s, which is %s too. The %zu instances to replace are all destroyed "
        "before that is, and only then is the first made again.",
        STR_ARG(cause->text), action_replaces(cause->action) ? "replaced" : "destroyed",
        group->rolling);
    if (action_replaces(cause->action))
        diag_hint(diag,
                  "If the old and the new %.*s can exist together, give it create_before_destroy.",
                  STR_ARG(cause->text));
    else
        diag_hint(diag, "Destroy %.*s in an apply of its own.", STR_ARG(cause->text));
}

void destroy_order_warn(const ModuleTree *tree, const Plan *plan, const Dependencies *dependencies,
                        const Snapshot *recorded)
{
    bool any_rolls = false;
    for (size_t i = 0; i < plan->change_count; i++)
        any_rolls = any_rolls || rolls(&plan->changes[i]);
    if (!any_rolls)
        return;

    Groups groups = survey(tree, plan, dependencies, recorded);
    for (size_t i = 0; i < plan->change_count; i++)
        groups.owners[i]->rolling += rolls(&plan->changes[i]);
    for (size_t i = 0; i < plan->change_count; i++) {
        Group *group = groups.owners[i];
        const Change *change = &plan->changes[i];
        if (rolls(change) && group->undermined && group->rolling > change->parallelism) {
            warn_of_outage(tree->run, group, change);
            group->rolling = 0; /* once for the block */
        }
    }
    arena_reset(tree->scratch);
}

static void connect_change(Schedule *schedule, const Group *group, size_t number)
{
    const Change *change = &schedule->plan->changes[number];
    ChangeNodes nodes = schedule->nodes[number];
    Graph *graph = schedule->graph;
    if (change->action != ACTION_NONE)
        graph_add_edge(graph, nodes.make, group->may_make);
    graph_add_edge(graph, group->settled, nodes.make);

    if (rolls(change) && !group->undermined) {
        graph_add_edge(graph, nodes.destroy, group->may_make);
        graph_add_edge(graph, nodes.destroy, nodes.ready);
    } else if (action_deletes(change->action)) {
        bool late = goes_late(group, change);
        graph_add_edge(graph, nodes.destroy, late ? group->settled : group->clear);
        graph_add_edge(graph, late ? group->ended : group->gone, nodes.destroy);
    }
}

void destroy_order_add_edges(Schedule *schedule)
{
    const Plan *plan = schedule->plan;
    if (plan_tally(plan).destroy == 0)
        return;
    Arena *scratch = schedule->tree->scratch;
    Groups groups = survey(schedule->tree, plan, schedule->dependencies,
                           state_snapshot(schedule->tree->run->state, scratch));
    for (size_t i = groups.count; i-- > 0;)
        add_meeting_points(schedule, groups.all[i]);
    for (size_t i = 0; i < plan->change_count; i++)
        connect_change(schedule, groups.owners[i], i);
    for (size_t i = 0; i < groups.count; i++) {
        const Group *group = groups.all[i];
        for (size_t j = 0; j < group->need_count; j++) {
            const Group *need = group->needs[j];
            graph_add_edge(schedule->graph, need->clear, group->gone);
            graph_add_edge(schedule->graph, need->settled, group->ended);
            if (need->early)
                graph_add_edge(schedule->graph, group->may_make, need->gone);
        }
    }
    arena_reset(scratch);
}
