/* Makes a plan: walks the configuration, plans what is left in the state, and puts it together. */
#include "engine/catalog.h"
#include "engine/ephemeral.h"
#include "engine/plan/internal.h"

#include <stdlib.h>
#include <time.h>

static void list_modules(const Planner *planner, Plan *plan)
{
    const Config *config = planner->run->config;
    Address *addresses = NULL;
    for (size_t i = 0; i < config->module_count; i++) {
        const ModuleInstances *instances = module_tree_instances(planner->tree, config->modules[i]);
        for (size_t j = 0; config->modules[i]->parent && j < instances->count; j++)
            ARENA_APPEND(planner->run->arena, addresses, plan->module_count,
                         instances->items[j]->address);
    }
    plan->modules = addresses;
}

static void list_external(const Planner *planner, Plan *plan)
{
    bool is_needed = planner->recorded_scope.evaluated || plan_is_partial(plan);
    const Snapshot *all = is_needed ? planner->options->external : NULL;
    for (size_t i = 0; all && i < all->object_count; i++) {
        const Object *object = all->objects[i];
        if (object->external && decl_at(planner->run->config, &object->address))
            ARENA_APPEND(planner->run->arena, plan->external.objects, plan->external.object_count,
                         object);
    }
}

static void add_output(Arena *arena, Plan *plan, Str name, const Value *before, const Value *after)
{
    OutputChange change = {
        .name = name,
        .action = ACTION_UPDATE,
        .before = before,
        .after = after && !value_is_null(after) ? after : NULL,
    };
    if (!before)
        change.action = change.after ? ACTION_CREATE : ACTION_NONE;
    else if (!change.after)
        change.action = ACTION_DELETE;
    else if (value_identical(before, after) &&
             value_is_sensitive(before) == value_is_sensitive(after))
        change.action = ACTION_NONE;
    if (change.action == ACTION_NONE) /* a null too may be sensitive */
        change.after = after;
    ARENA_APPEND(arena, plan->outputs, plan->output_count, change);
}

static int compare_outputs(const void *a, const void *b)
{
    return str_compare(((const OutputChange *)a)->name, ((const OutputChange *)b)->name);
}

static bool has_unmade_instance(const Planner *planner, const Decl *decl)
{
    const ModuleInstances *modules = module_tree_instances(planner->tree, decl->module);
    for (size_t i = 0; i < modules->count; i++) {
        if (module_tree_slot(modules->items[i], decl)->has_unmade)
            return true;
    }
    return false;
}

/* By Decl.order: whether it rests on an instance that is left out, and is not yet made. An output
 * that is unknown for that reason would be planned again and again. */
static const bool *find_unmade(const Planner *planner, const Plan *plan)
{
    const Config *config = planner->run->config;
    bool *found = ARENA_ARRAY(planner->run->arena, bool, config->decl_count);
    for (size_t i = 0; plan->is_narrowed && i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        found[i] = decl_is_resource(decl) && has_unmade_instance(planner, decl);
        for (size_t j = 0; !decl_is_resource(decl) && j < decl->need_count; j++)
            found[i] |= found[decl->needs[j].decl->order];
    }
    return found;
}

static void plan_outputs(const Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    const Module *root = run->config->root;
    const Value *recorded = state_outputs(run->state);
    const bool *stays_unknown = find_unmade(planner, plan);
    for (size_t i = 0; !plan->destroy && i < root->decl_count; i++) {
        const Decl *decl = root->decls[i];
        const Value *after = module_tree_slot(planner->tree->root, decl)->value;
        if (decl->kind == DECL_OUTPUT && after &&
            (value_is_wholly_known(after) ||
             (planner->options->mode == PLAN_NORMAL && !stays_unknown[decl->order])))
            add_output(run->arena, plan, decl->name, value_get(recorded, decl->name), after);
    }
    for (uint32_t i = 0; i < recorded->length; i++) {
        const Decl *decl = module_find(root, DECL_OUTPUT, STR(""), recorded->keys[i]);
        if ((plan->destroy || !decl) && !plan_is_partial(plan))
            add_output(run->arena, plan, recorded->keys[i], recorded->items[i], NULL);
    }
    if (plan->output_count)
        qsort(plan->outputs, plan->output_count, sizeof *plan->outputs, compare_outputs);
}

static int compare_changes(const void *left, const void *right)
{
    const Change *a = left;
    const Change *b = right;
    int order = address_compare(&a->address, &b->address);
    return order ? order : str_compare(a->deposed, b->deposed);
}

/* Drops the reserved changes that no instance has used. */
static void list_changes(const Planner *planner, Plan *plan)
{
    plan->changes = (Change *)(void *)planner->changes->data;
    for (guint i = 0; i < planner->changes->len; i++) {
        if (plan->changes[i].text.len)
            plan->changes[plan->change_count++] = plan->changes[i];
    }
    g_array_set_size(planner->changes, (guint)plan->change_count);
    g_array_sort(planner->changes, compare_changes);
}

static void list_checks(const Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const DeclProgress *progress = &planner->progress[i];
        for (size_t j = 0; j < progress->check_count; j++)
            ARENA_APPEND(run->arena, plan->checks, plan->check_count, progress->checks[j]);
    }
}

/* A recorded object may spell a provider's address otherwise, so each spelling is listed. */
static void list_providers(const Run *run, Plan *plan)
{
    GHashTable *all = run->config->provider_decls;
    g_autoptr(GList) addresses = all ? g_list_sort(g_hash_table_get_keys(all), str_order) : NULL;
    for (const GList *link = addresses; link; link = link->next) {
        Str address = *(const Str *)link->data;
        const ProviderSchema *installed = provider_at(run->config, address)->provider.installed;
        PlannedProvider provider = {.address = address,
                                    .version = installed->version,
                                    .checksums = installed->checksums,
                                    .checksum_count = installed->checksum_count};
        ARENA_APPEND(run->arena, plan->providers, plan->provider_count, provider);
    }
    plan->leaves_to_terraform = run->config->options.leaves_to_terraform;
}

static void on_tick(void *walk)
{
    Planner *planner = walk;
    ephemeral_renew(planner->tree);
    ephemeral_renew(planner->provider_scope.recorded.tree);
}

static void on_interrupt(void *walk)
{
    const Planner *planner = walk;
    diag_detail(diag_error(planner->run->diags, NO_SPAN, "The plan was interrupted"),
                "Nothing has been changed.");
}

static void release_changes(void *changes)
{
    g_array_unref(changes);
}

static Plan *plan_new(const Run *run, const PlanOptions *options)
{
    Plan *plan = ARENA_NEW(run->arena, Plan);
    *plan = (Plan){
        .destroy = options->mode == PLAN_DESTROY,
        .refresh_only = options->mode == PLAN_REFRESH_ONLY,
        .time = time(NULL),
        .workspace = str_of(run->config->root->workspace),
        .lineage = str_copy(run->arena, state_lineage(run->state)),
        .serial = state_serial(run->state),
        .inputs = options->inputs,
        .targets = options->targets,
        .target_count = options->target_count,
    };
    run->host->phase = PHASE_PLAN;
    run->host->plan_time = plan->time;
    return plan;
}

/* Sets up the rest of `planner`, and plans the declarations. False after an error. */
static bool walk_configuration(Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    const PlanOptions *options = planner->options;
    size_t errors = run->diags->error_count;
    *planner = (Planner){
        .run = run,
        .options = options,
        .limit = planner->limit,
        .is_limit_walk = planner->is_limit_walk,
        .executor = {.run = run, .walk = planner, .on_interrupt = on_interrupt, .on_tick = on_tick},
        .tree = module_tree_new(run, options->inputs, run->diags),
        .changes = g_array_new(FALSE, TRUE, sizeof(Change)),
        .imports = str_table_new(run->arena),
    };
    arena_defer(run->arena, release_changes, planner->changes);
    if (options->root)
        *options->root = planner->tree->root;
    if (!moves_resolve(run, &planner->priors))
        return false;
    planner->recorded_scope = (RecordedScope){
        .run = run,
        .inputs = options->inputs,
        .records = &planner->priors.snapshot,
        .external = options->external,
    };

    planner->apply_scope = fresh_scope(planner->recorded_scope, FOR_DESTROY_STEPS);
    planner->provider_scope = fresh_scope(planner->recorded_scope, FOR_PROVIDERS);
    planner->tree->opens_ephemeral = true;
    selection_begin(planner, plan);
    plan_walk(planner);
    return run->diags->error_count == errors;
}

static void end_walk(Planner *planner)
{
    fresh_scope_close(&planner->apply_scope);
    fresh_scope_close(&planner->provider_scope);
    ephemeral_close_all(planner->tree);
    arena_free(planner->spare_arena);
}

/* NULL after an error. Its warnings, but those of its own verdict, would only be given twice. */
static Limit *walk_for_limit(const Run *run, const PlanOptions *wanted)
{
    Diags found = {0};
    Run quiet = *run;
    quiet.diags = &found;
    PlanOptions options = *wanted;
    options.refresh = options.for_saving = false;
    options.root = NULL;
    Planner planner = {
        .run = &quiet,
        .options = &options,
        .limit = limit_new(run, str_of(options.limit)),
        .is_limit_walk = true,
    };
    bool ok = planner.limit && walk_configuration(&planner, plan_new(run, &options));
    if (found.error_count)
        diags_append(run->diags, &found);
    diags_clear(&found);
    quiet.diags = run->diags;
    ok = ok && limit_finish(&planner);
    if (planner.tree)
        end_walk(&planner);
    steps_forget_writes(run->steps);
    return ok ? planner.limit : NULL;
}

Plan *plan_make(const Run *run, const PlanOptions *options)
{
    size_t errors = run->diags->error_count;
    Planner planner = {.run = run, .options = options};
    if (options->limit && !(planner.limit = walk_for_limit(run, options)))
        return NULL;
    Plan *plan = plan_new(run, options);
    if (walk_configuration(&planner, plan))
        plan_removals(&planner);
    end_walk(&planner);
    executor_check_interrupt(&planner.executor);
    if (run->diags->error_count > errors)
        return NULL;

    list_changes(&planner, plan);
    engine_bind_types(run->config, plan);
    list_providers(run, plan);
    list_checks(&planner, plan);
    plan->records = planner.priors.snapshot;
    plan->records.outputs = state_outputs(run->state);
    list_modules(&planner, plan);
    list_external(&planner, plan);
    plan_outputs(&planner, plan);
    steps_end_plan(run->steps, plan);
    moves_check_blocks(run, plan);
    plan_rollouts(&planner, plan);
    targeting_check(run, plan, options->replace, options->replace_count);
    executor_check_interrupt(&planner.executor);
    return run->diags->error_count > errors ? NULL : plan;
}
