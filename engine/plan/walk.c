/* The walk over the graph of declarations. Instances are not known in advance, so a declaration
 * fans out into them when it is ready, and is finished with the last. Of those that are ready the
 * first in Config.decls goes first, so with no slow call the walk simply follows that order. */
#include "engine/plan/internal.h"

#include "steps/types/step_type.h"

/* Nested counts multiply, and this many take some gigabytes. */
enum {
    MAX_PLANNED_INSTANCES = 2 * 1000 * 1000
};

static NodeId node_of(const Decl *decl)
{
    return decl->order + 1;
}

static bool writes_local_files(const Resource *resource)
{
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (step_type_of(resource->provisioners[i].schema)->writes_local)
            return true;
    }
    return resource->descriptor && resource->descriptor->written_file;
}

/* The blocks so far that a later one with steps must wait for. */
typedef struct {
    NodeId last_writer;
    GArray *readers; /* of NodeId: those with steps since then */
} FileOrder;

/* A step is judged by the local files that earlier changes will write. So that it always sees the
 * same ones, a block that may write such files is planned apart from all others that have steps. */
static void order_by_files(Graph *graph, NodeId node, const Resource *resource, FileOrder *order)
{
    if (!writes_local_files(resource)) {
        if (resource->provisioner_count) {
            graph_add_edge(graph, node, order->last_writer);
            g_array_append_val(order->readers, node);
        }
        return;
    }
    graph_add_edge(graph, node, order->last_writer);
    for (guint i = 0; i < order->readers->len; i++)
        graph_add_edge(graph, node, g_array_index(order->readers, NodeId, i));
    g_array_set_size(order->readers, 0);
    order->last_writer = node;
}

static Graph *graph_of(const Run *run)
{
    Graph *graph = graph_new(run->arena);
    g_autoptr(GArray) readers = g_array_new(FALSE, FALSE, sizeof(NodeId));
    FileOrder order = {.readers = readers};
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        NodeId node = graph_add_node(graph);
        for (size_t j = 0; j < decl->need_count; j++)
            graph_add_edge(graph, node, node_of(decl->needs[j].decl));
        if (decl->kind == DECL_RESOURCE)
            order_by_files(graph, node, decl->resource, &order);
    }
    graph_start(graph);
    return graph;
}

/* Whether a data source, or those within a module call, must be read during apply. As in Terraform,
 * a reference to a managed resource counts as depends_on, but one to a local does not. */
static bool waits_for_changes(const DeclProgress *progress, const ModuleInstance *instance,
                              const Decl *decl)
{
    for (size_t i = 0; i < decl->need_count; i++) {
        const Need *need = &decl->needs[i];
        const DeclProgress *needed = &progress[need->decl->order];
        if (need->decl->kind == DECL_RESOURCE) {
            bool is_direct = need->explicit || decl->kind == DECL_DATA;
            if (is_direct && (need->decl->module == instance->module
                                  ? module_tree_slot(instance, need->decl)->pending
                                  : needed->pending))
                return true;
        } else if (need->decl == decl->module->call ? needed->defers_reads
                                                    : need->explicit && needed->pending_upstream) {
            return true;
        }
    }
    return false;
}

static void finish_decl(Planner *planner, const Decl *decl)
{
    DeclProgress *own = &planner->progress[decl->order];
    own->failed = own->failed || !plan_check_imports(planner, decl);
    own->pending_upstream = own->pending_upstream || own->pending;
    graph_finish(planner->graph, node_of(decl));
}

void plan_instance_finished(Planner *planner, PlannedBlock *block, const Value *value)
{
    const Decl *decl = block->decl;
    const Slot *slot = module_tree_slot(block->module, decl);
    block->values[block->finished++] = value;
    block->failed = block->failed || !value;
    if (block->finished < slot->expansion.count)
        return;

    DeclProgress *own = &planner->progress[decl->order];
    if (!block->failed)
        module_tree_set_resource(block->module, decl, block->values);
    own->failed = own->failed || block->failed;
    own->pending = own->pending || (decl->kind == DECL_RESOURCE && slot->pending);
    if (--own->unfinished_blocks == 0)
        finish_decl(planner, decl);
}

/* Evaluates count or for_each, and reserves a change for each instance. False after an error. */
static bool expand_block(Planner *planner, PlannedBlock *block)
{
    const Decl *decl = block->decl;
    Slot *slot = module_tree_slot(block->module, decl);
    if (!module_tree_expand(block->module, decl))
        return false;
    size_t count = slot->expansion.count;
    if (planner->changes->len + count > MAX_PLANNED_INSTANCES) {
        diag_detail(diag_error(planner->tree->diags, decl->span, "Too many instances"),
                    "With this block's, the plan would pass the limit of %d.",
                    MAX_PLANNED_INSTANCES);
        return false;
    }
    slot->first_change = planner->changes->len;
    g_array_set_size(planner->changes, slot->first_change + (guint)count);
    block->values = ARENA_ARRAY(planner->run->arena, const Value *, count);
    return true;
}

/* Expands the block in every instance of its module, and lines up those that have instances. */
static void expand_blocks(Planner *planner, const Decl *decl, const ModuleInstances *modules)
{
    DeclProgress *own = &planner->progress[decl->order];
    PlannedBlock **end = &planner->starting;
    for (size_t i = 0; i < modules->count; i++) {
        ModuleInstance *module = modules->items[i];
        PlannedBlock *block = ARENA_NEW(planner->run->arena, PlannedBlock);
        block->decl = decl;
        block->module = module;
        block->defers_reads =
            decl->kind == DECL_DATA && waits_for_changes(planner->progress, module, decl);
        if (!expand_block(planner, block)) {
            own->failed = true;
        } else if (module_tree_slot(module, decl)->expansion.count == 0) {
            module_tree_set_resource(module, decl, block->values);
        } else {
            plan_prefetch_block(planner, block);
            own->unfinished_blocks++;
            *end = block;
            end = &block->next;
        }
        arena_reset(planner->tree->scratch);
    }
}

/* A declaration that is no resource or data source, in one instance of its module. */
static void evaluate_decl(Planner *planner, const Decl *decl, ModuleInstance *module)
{
    DeclProgress *own = &planner->progress[decl->order];
    if (planner->options->settled[decl->order]) {
        module_tree_slot(module, decl)->value = planner->options->settled[decl->order];
        return;
    }
    if (decl->kind == DECL_CALL && waits_for_changes(planner->progress, module, decl))
        own->defers_reads = true;
    if (!module_tree_evaluate(module, decl)) {
        own->failed = true;
    } else if (planner->options->mode != PLAN_DESTROY) {
        ModuleScope scope = module_tree_scope(module);
        plan_note_checks(planner, decl, &module->address, &scope);
    }
    if (decl->kind == DECL_OUTPUT && module->parent)
        module_tree_publish_outputs(module->parent, decl->module->call);
}

/* A destroy evaluates only the root variables: its steps may use them, so they must be valid. */
static bool is_walked(const Planner *planner, const Decl *decl)
{
    bool is_root_variable = decl->kind == DECL_VARIABLE && !decl->module->parent;
    bool is_result =
        decl->kind == DECL_CHECK || (decl->kind == DECL_OUTPUT && !decl->module->parent);
    return planner->targeting.selected[decl->order] && !(planner->is_limit_walk && is_result) &&
           (planner->options->mode != PLAN_DESTROY || is_root_variable);
}

static void plan_decl(Planner *planner, const Decl *decl)
{
    DeclProgress *own = &planner->progress[decl->order];
    const ModuleInstances *modules = module_tree_instances(planner->tree, decl->module);
    planner->tree->diags = &own->queue.diags;
    if (!decl_is_resource(decl)) {
        for (size_t i = 0; i < modules->count; i++)
            evaluate_decl(planner, decl, modules->items[i]);
    } else if (plan_read_imports(planner, decl)) {
        expand_blocks(planner, decl, modules);
    } else {
        own->failed = true;
    }
    planner->tree->diags = planner->run->diags;
}

static void start_decl(Planner *planner, const Decl *decl)
{
    DeclProgress *own = &planner->progress[decl->order];
    for (size_t i = 0; i < decl->need_count; i++) {
        const DeclProgress *needed = &planner->progress[decl->needs[i].decl->order];
        own->failed = own->failed || needed->failed;
        own->pending_upstream = own->pending_upstream || needed->pending_upstream;
    }
    if (!own->failed && is_walked(planner, decl))
        plan_decl(planner, decl);
    if (own->unfinished_blocks == 0)
        finish_decl(planner, decl);
}

static bool start_instance(Planner *planner, PlannedBlock *block)
{
    if (!candidate_may_start(planner, &planner->progress[block->decl->order].queue))
        return false;
    plan_start_instance(planner, block);
    if (block->started == module_tree_slot(block->module, block->decl)->expansion.count)
        planner->starting = block->next;
    return true;
}

static bool advance(void *walk)
{
    Planner *planner = walk;
    if (planner->starting)
        return start_instance(planner, planner->starting);
    NodeId node = executor_has_room(&planner->executor) ? graph_take_ready(planner->graph) : 0;
    if (node)
        start_decl(planner, planner->run->config->decls[node - 1]);
    return node != 0;
}

void plan_walk(Planner *planner)
{
    const Run *run = planner->run;
    planner->graph = graph_of(run);
    planner->tree->keys_may_be_unknown = planner->is_limit_walk;
    planner->progress = ARENA_ARRAY(run->arena, DeclProgress, run->config->decl_count);
    planner->executor.advance = advance;
    executor_run(&planner->executor);
    for (size_t i = 0; i < run->config->decl_count; i++)
        candidate_queue_report(planner, &planner->progress[i].queue);
}
