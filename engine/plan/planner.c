/* The walk: every declaration in dependency order, in each instance of its module. */
#include "engine/plan/internal.h"
#include "engine/schedule.h"

#include "engine/proposal.h"

#include <stdlib.h>
#include <time.h>

/* Nested counts multiply, and this many take some gigabytes. */
enum {
    MAX_PLANNED_INSTANCES = 2 * 1000 * 1000
};

/* What the walk has found for a declaration, over all instances of its module. */
typedef struct {
    bool failed;   /* or it needs one that did, so it is skipped in silence */
    bool pending;  /* a resource with an action */
    bool upstream; /* it or something that it needs, however indirectly, is pending */
    bool held;     /* a call whose depends_on, or an enclosing one's, is pending */
} Progress;

bool plan_steps(Candidate *candidate, const Object *prior)
{
    const Decl *decl = candidate->decl;
    const Run *run = candidate->planner->run;
    Change *change = &candidate->change;
    if (decl->resource->provisioner_count == 0)
        return true;

    StepOwner owner = {decl, decl->resource, decl->in_prov, candidate->scope, candidate->ev.cache};
    if (!steps_plan(run->steps, &owner, &prior, change, run->diags))
        return false;
    if (prior)
        candidate->prior = prior;
    if (change->action == ACTION_NONE && change->step_count) {
        change->action = ACTION_UPDATE;
        change->reason = REASON_STEPS;
    }
    return true;
}

/* As in Terraform, naming a managed resource counts as depends_on, but naming a local does not. */
static bool waits_for_changes(const Progress *progress, const ModuleInstance *instance,
                              const Decl *decl)
{
    for (size_t i = 0; i < decl->need_count; i++) {
        const Need *need = &decl->needs[i];
        const Progress *needed = &progress[need->decl->order];
        if (need->decl->kind == DECL_RESOURCE) {
            bool is_direct = need->explicit || decl->kind == DECL_DATA;
            if (is_direct && (need->decl->module == instance->module
                                  ? module_tree_slot(instance, need->decl)->pending
                                  : needed->pending))
                return true;
        } else if (need->decl == decl->module->call ? needed->held
                                                    : need->explicit && needed->upstream) {
            return true;
        }
    }
    return false;
}

/* With its steps' captures, as other blocks will see it. */
static const Value *visible_value(const Candidate *candidate, const Value *value)
{
    const Change *change = &candidate->change;
    const Object *prior = action_creates(change->action) ? NULL : candidate->prior;
    return steps_attach(candidate->planner->run->arena, candidate->decl->resource, value,
                        prior ? prior->steps : NULL, prior ? prior->step_count : 0, change->steps,
                        change->step_count);
}

/* Returns the instance's value, or NULL after an error. */
static const Value *plan_instance(Candidate *candidate)
{
    const Resource *resource = candidate->decl->resource;
    Evaluator *ev = &candidate->ev;
    bool refresh_only = candidate->planner->options->mode == PLAN_REFRESH_ONLY;
    if (!resource_conditions_hold(ev, &resource->lifecycle.preconditions, refresh_only,
                                  "Resource precondition failed"))
        return NULL;

    bool (*plan)(Candidate *) = candidate->decl->kind == DECL_DATA ? plan_data : plan_managed;
    if (!(resource->external ? plan_external : plan)(candidate))
        return NULL;
    if (!candidate->change.after)
        return value_unknown(candidate->planner->run->arena, &type_dynamic);

    candidate->scope.self = visible_value(candidate, candidate->change.after);
    if (!resource_conditions_hold(ev, &resource->lifecycle.postconditions, refresh_only,
                                  "Resource postcondition failed"))
        return NULL;
    return candidate->scope.self;
}

/* A data source within a check block may fail: that is only a warning. */
static const Value *plan_checked_instance(Candidate *candidate)
{
    const Run *run = candidate->planner->run;
    Diags failures = {0};
    candidate->ev.diags = &failures;
    const Value *value = plan_instance(candidate);
    diags_soften(&failures);
    diags_append(run->diags, &failures);
    diags_clear(&failures);
    return value ? value : value_unknown(run->arena, &type_dynamic);
}

/* Plans the instance with that key. `candidate` holds what all instances of the block share. */
static const Value *plan_key(Candidate *candidate, InstanceKey key)
{
    Planner *planner = candidate->planner;
    const Run *run = planner->run;
    const Decl *decl = candidate->decl;
    Change *change = &candidate->change;
    change->address = module_tree_address(candidate->module, decl, key);
    change->text = address_text(run->arena, &change->address);

    Prior *prior = g_hash_table_lookup(planner->priors.current, &change->text);
    if (prior) {
        candidate->prior = prior->object;
        change->moved_from = prior->moved_from;
    }
    if (!targeting_takes(&planner->targeting, decl, &change->address)) {
        bool is_recorded = prior && !decl->resource->external;
        return is_recorded ? visible_value(candidate, prior->object->value)
                           : value_unknown(run->arena, &type_dynamic);
    }
    if (prior)
        prior->claimed = true;
    if (decl->resource->import_count && !plan_import(candidate))
        return NULL;

    size_t first_diag = run->diags->count;
    candidate->scope =
        module_tree_block_scope(planner->tree->scratch, candidate->module, decl, key);
    candidate->ev = module_tree_evaluator(candidate->module, &candidate->scope);
    const Value *value =
        decl->resource->check ? plan_checked_instance(candidate) : plan_instance(candidate);
    diags_set_address(run->diags, first_diag, change->text);
    candidate->scope.self = value;
    if (value)
        plan_note_checks(planner, decl, &change->address, &candidate->scope);
    arena_reset(planner->tree->scratch);
    if (!value || (!change->before && !change->after))
        return value;

    Slot *slot = module_tree_slot(candidate->module, decl);
    slot->change_count++;
    slot->pending = slot->pending || change->action != ACTION_NONE;
    slot->altered =
        slot->altered || change->action == ACTION_UPDATE || action_replaces(change->action);
    if (decl->kind == DECL_RESOURCE)
        steps_note_writes(run->steps, decl, change);
    g_array_append_val(planner->changes, *change);
    return value;
}

static bool plan_block(Planner *planner, ModuleInstance *instance, const Decl *decl, bool must_wait)
{
    const Run *run = planner->run;
    Slot *slot = module_tree_slot(instance, decl);
    ModuleScope scope = module_tree_scope(instance);
    Evaluator ev = module_tree_evaluator(instance, &scope);
    Candidate shared = {planner, instance, decl, .must_wait = must_wait};
    if (!parallelism_eval(&ev, decl->resource, true, &shared.change.parallelism) ||
        !module_tree_expand(instance, decl))
        return false;
    if (planner->changes->len + slot->expansion.count > MAX_PLANNED_INSTANCES) {
        diag_detail(diag_error(run->diags, decl->span, "Too many instances"),
                    "With this block's, the plan would pass the limit of %d.",
                    MAX_PLANNED_INSTANCES);
        return false;
    }

    slot->first_change = planner->changes->len;
    const Value **values = ARENA_ARRAY(run->arena, const Value *, slot->expansion.count);
    bool ok = true;
    for (size_t i = 0; i < slot->expansion.count; i++) {
        Candidate candidate = shared;
        values[i] = plan_key(&candidate, expansion_key(&slot->expansion, i));
        shared.model = candidate.change.after;
        ok = ok && values[i];
    }
    if (ok)
        module_tree_set_resource(instance, decl, values);
    return ok;
}

static bool plan_value(Planner *planner, ModuleInstance *instance, const Decl *decl)
{
    if (!module_tree_evaluate(instance, decl))
        return false;
    ModuleScope scope = module_tree_scope(instance);
    if (planner->options->mode != PLAN_DESTROY)
        plan_note_checks(planner, decl, &instance->address, &scope);
    return true;
}

static void plan_decl(Planner *planner, Progress *progress, const Decl *decl)
{
    Progress *own = &progress[decl->order];
    for (size_t i = 0; i < decl->need_count; i++) {
        own->failed = own->failed || progress[decl->needs[i].decl->order].failed;
        own->upstream = own->upstream || progress[decl->needs[i].decl->order].upstream;
    }
    if (own->failed || !planner->targeting.selected[decl->order])
        return;
    if (decl->kind == DECL_RESOURCE && !plan_read_imports(planner, decl)) {
        own->failed = true;
        return;
    }

    const ModuleInstances *instances = module_tree_instances(planner->tree, decl->module);
    for (size_t i = 0; i < instances->count; i++) {
        ModuleInstance *instance = instances->items[i];
        if (planner->options->settled[decl->order]) {
            module_tree_slot(instance, decl)->value = planner->options->settled[decl->order];
            continue;
        }
        bool waits = (decl->kind == DECL_DATA || decl->kind == DECL_CALL) &&
                     waits_for_changes(progress, instance, decl);
        bool ok = decl_is_resource(decl) ? plan_block(planner, instance, decl, waits)
                                         : plan_value(planner, instance, decl);
        own->failed = own->failed || !ok;
        own->held = own->held || waits;
        own->pending = own->pending ||
                       (decl->kind == DECL_RESOURCE && module_tree_slot(instance, decl)->pending);
        if (decl->kind == DECL_OUTPUT && instance->parent)
            module_tree_publish_outputs(instance->parent, decl->module->call);
    }
    if (decl->kind == DECL_RESOURCE && !own->failed)
        own->failed = !plan_check_imports(planner);
    own->upstream = own->upstream || own->pending;
}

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
    const Snapshot *all = planner->recorded_scope.evaluated ? planner->options->external : NULL;
    for (size_t i = 0; all && i < all->object_count; i++) {
        const Object *object = all->objects[i];
        if (object->external && decl_at(planner->run->config, &object->address))
            ARENA_APPEND(planner->run->arena, plan->external.objects, plan->external.object_count,
                         object);
    }
}

static void add_output(Arena *arena, Plan *plan, Str name, const Value *before, const Value *after)
{
    OutputChange change = {name, ACTION_UPDATE, before,
                           after && !value_is_null(after) ? after : NULL};
    if (!before)
        change.action = change.after ? ACTION_CREATE : ACTION_NONE;
    else if (!change.after)
        change.action = ACTION_DELETE;
    else if (value_identical(before, after) &&
             value_is_sensitive(before) == value_is_sensitive(after))
        change.action = ACTION_NONE;
    ARENA_APPEND(arena, plan->outputs, plan->output_count, change);
}

static int compare_outputs(const void *a, const void *b)
{
    return str_compare(((const OutputChange *)a)->name, ((const OutputChange *)b)->name);
}

static void plan_outputs(const Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    const Module *root = run->config->root;
    const Value *recorded = state_outputs(run->state);
    for (size_t i = 0; !plan->destroy && i < root->decl_count; i++) {
        const Decl *decl = root->decls[i];
        const Value *after = module_tree_slot(planner->tree->root, decl)->value;
        if (decl->kind == DECL_OUTPUT && after &&
            (value_is_wholly_known(after) || planner->options->mode == PLAN_NORMAL))
            add_output(run->arena, plan, decl->name, value_get(recorded, decl->name), after);
    }
    for (uint32_t i = 0; i < recorded->length; i++) {
        const Decl *decl = module_find(root, DECL_OUTPUT, STR(""), recorded->keys[i]);
        if ((plan->destroy || !decl) && plan->target_count == 0)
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

static void release_changes(void *changes)
{
    g_array_unref(changes);
}

Plan *plan_make(const Run *run, const PlanOptions *options)
{
    size_t errors = run->diags->error_count;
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

    Planner planner = {
        .run = run,
        .options = options,
        .tree = module_tree_new(run, options->inputs, run->diags),
        .targeting = targeting_new(run, plan),
        .dependencies = dependencies_of(run, plan),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
        .imports = str_table_new(run->arena),
    };
    arena_defer(run->arena, release_changes, planner.changes);
    if (options->root)
        *options->root = planner.tree->root;
    if (!moves_resolve(run, &planner.priors))
        return NULL;
    planner.recorded_scope = planner.apply_scope =
        (RecordedScope){run, options->inputs, &planner.priors.snapshot, options->external};

    Progress *progress = ARENA_ARRAY(run->arena, Progress, run->config->decl_count);
    for (size_t i = 0; i < run->config->decl_count; i++) {
        /* A destroy needs no walk, but its steps may use variables, which must be valid. */
        const Decl *decl = run->config->decls[i];
        if (!plan->destroy || (decl->kind == DECL_VARIABLE && !decl->module->parent))
            plan_decl(&planner, progress, decl);
    }
    if (run->diags->error_count > errors)
        return NULL;
    plan_removals(&planner);

    g_array_sort(planner.changes, compare_changes);
    plan->changes = (Change *)(void *)planner.changes->data;
    plan->change_count = planner.changes->len;
    plan->records = planner.priors.snapshot;
    plan->records.outputs = state_outputs(run->state);
    plan->checks = planner.checks;
    plan->check_count = planner.check_count;
    list_modules(&planner, plan);
    list_external(&planner, plan);
    plan_outputs(&planner, plan);
    moves_check_blocks(run, plan);
    destroy_order_check(planner.tree, plan, planner.dependencies, &planner.priors.snapshot);
    targeting_check(run, plan, options->replace, options->replace_count);
    return run->diags->error_count > errors ? NULL : plan;
}
