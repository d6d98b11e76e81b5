#include "engine/schedule.h"

#include "engine/targeting.h"

typedef struct {
    Schedule *schedule;
    /* By slot number. A resource starts with TASK_EXPAND and ends with TASK_GATHER; any other
     * declaration is one task. */
    NodeId *first;
    NodeId *last;
    /* Each TASK_PUBLISH, by its module instance's first slot and its declaration's order. */
    GHashTable *publishers;
} Builder;

NodeId schedule_add(Schedule *schedule, Task task)
{
    ARENA_APPEND(schedule->tree->run->arena, schedule->tasks, schedule->task_count, task);
    return graph_add_node(schedule->graph);
}

static uint32_t slot_number(const ModuleInstance *instance, const Decl *decl)
{
    return instance->first_slot + decl->slot;
}

/* g_int64_hash of GLib 2.74 drops the upper half. */
static guint hash_publisher_key(gconstpointer key)
{
    return str_hash((Str){key, sizeof(guint64)});
}

/* The node that finishes once `decl` has. If `decl` is in a module that `instance` calls, however
 * deeply, that means in every instance of that module below `instance`. */
static NodeId completion_of(Builder *builder, ModuleInstance *instance, const Decl *decl)
{
    if (decl->module == instance->module)
        return builder->last[slot_number(instance, decl)];

    guint64 key = (guint64)instance->first_slot << 32 | decl->order;
    NodeId node = GPOINTER_TO_UINT(g_hash_table_lookup(builder->publishers, &key));
    if (node)
        return node;
    Schedule *schedule = builder->schedule;
    const Module *called = decl->module;
    while (called->parent != instance->module)
        called = called->parent;
    node = schedule_add(schedule, (Task){TASK_PUBLISH, instance, called->call});
    g_hash_table_insert(builder->publishers,
                        arena_copy(schedule->tree->run->arena, &key, sizeof key),
                        GUINT_TO_POINTER(node));

    for (ModuleInstance *child = module_tree_slot(instance, called->call)->newest_child; child;
         child = child->older_sibling)
        graph_add_edge(schedule->graph, node, completion_of(builder, child, decl));
    return node;
}

static void connect_needs(Builder *builder, ModuleInstance *instance, const Decl *decl)
{
    for (size_t i = 0; i < decl->need_count; i++) {
        const Decl *need = decl->needs[i].decl;
        ModuleInstance *from = need_source(instance, decl, need);
        graph_add_edge(builder->schedule->graph, builder->first[slot_number(instance, decl)],
                       completion_of(builder, from, need));
    }
}

static void add_declarations(Builder *builder, const Targeting *targeting)
{
    Schedule *schedule = builder->schedule;
    const Config *config = schedule->tree->run->config;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        const ModuleInstances *instances = module_tree_instances(schedule->tree, decl->module);
        for (size_t j = 0; targeting->selected[i] && j < instances->count; j++) {
            ModuleInstance *instance = instances->items[j];
            uint32_t slot = slot_number(instance, decl);
            TaskKind kind = decl_is_resource(decl) ? TASK_EXPAND : TASK_EVALUATE;
            builder->first[slot] = builder->last[slot] =
                schedule_add(schedule, (Task){kind, instance, decl});
            if (kind == TASK_EXPAND) {
                builder->last[slot] = schedule_add(schedule, (Task){TASK_GATHER, instance, decl});
                graph_add_edge(schedule->graph, builder->last[slot], builder->first[slot]);
            }
            connect_needs(builder, instance, decl);
        }
    }
}

static void add_destroy(Schedule *schedule, size_t number)
{
    const Change *change = &schedule->plan->changes[number];
    const Decl *decl = decl_at(schedule->tree->run->config, &change->address);
    schedule->nodes[number].destroy =
        schedule_add(schedule, (Task){.kind = TASK_DESTROY, .decl = decl, .change = change});
}

static void add_make(Builder *builder, size_t number)
{
    Schedule *schedule = builder->schedule;
    ModuleTree *tree = schedule->tree;
    const Change *change = &schedule->plan->changes[number];
    const Decl *decl = decl_at(tree->run->config, &change->address);
    Str module = address_module(tree->scratch, &change->address);
    ModuleInstance *instance = decl ? g_hash_table_lookup(tree->by_address, &module) : NULL;
    arena_reset(tree->scratch);
    /* An object that -target leaves out, and that only moves, needs no task. */
    if (!instance || change->deposed.len || !builder->first[slot_number(instance, decl)])
        return;

    ChangeNodes *nodes = &schedule->nodes[number];
    nodes->make = schedule_add(schedule, (Task){TASK_MAKE, instance, decl, change});
    nodes->expand = builder->first[slot_number(instance, decl)];
    graph_add_edge(schedule->graph, nodes->make, nodes->expand);
    graph_add_edge(schedule->graph, builder->last[slot_number(instance, decl)], nodes->make);
    if (change->action == ACTION_DELETE_THEN_CREATE)
        graph_add_edge(schedule->graph, nodes->make, nodes->destroy);
    else
        graph_add_edge(schedule->graph, nodes->destroy, nodes->make);
}

/* Of tasks that are ready, the first added runs first. To destroy frees names for reuse. */
static void add_changes(Builder *builder)
{
    const Plan *plan = builder->schedule->plan;
    for (size_t i = 0; i < plan->change_count; i++) {
        if (!plan->changes[i].after || action_replaces(plan->changes[i].action))
            add_destroy(builder->schedule, i);
    }
    for (size_t i = 0; i < plan->change_count; i++) {
        if (plan->changes[i].after)
            add_make(builder, i);
    }
}

Schedule *schedule_new(ModuleTree *tree, const Plan *plan)
{
    const Run *run = tree->run;
    for (size_t i = 0; i < plan->module_count; i++) {
        module_tree_enter(tree, &plan->modules[i]);
        arena_reset(tree->scratch);
    }
    Schedule *schedule = ARENA_NEW(run->arena, Schedule);
    *schedule = (Schedule){
        .tree = tree,
        .plan = plan,
        .dependencies = dependencies_of(run, plan),
        .rollouts = rollouts_of(run->arena, run->config, plan),
        .graph = graph_new(run->arena),
        .nodes = ARENA_ARRAY(run->arena, ChangeNodes, plan->change_count),
    };
    g_autoptr(GHashTable) publishers = g_hash_table_new(hash_publisher_key, g_int64_equal);
    Builder builder = {
        .schedule = schedule,
        .first = ARENA_ARRAY(run->arena, NodeId, tree->slot_count),
        .last = ARENA_ARRAY(run->arena, NodeId, tree->slot_count),
        .publishers = publishers,
    };
    if (!plan->destroy) {
        Targeting targeting = targeting_new(run, plan);
        add_declarations(&builder, &targeting);
    }
    add_changes(&builder);
    destroy_order_add_edges(schedule);
    graph_start(schedule->graph);
    return schedule;
}
