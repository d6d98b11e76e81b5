/* What a plan does for each object that it destroys: checks that it may, and adds its destroy
 * steps.
 */
#include "engine/plan/internal.h"

#include "config/names.h"
#include "engine/destroy_values/destroy_values.h"
#include "steps/records.h"

static bool check_prevent_destroy(const Decl *decl, const Object *prior, const Change *change,
                                  Diags *diags)
{
    if (!decl || !decl->resource->lifecycle.prevent_destroy || prior->deposed.len)
        return true;
    Diag *diag = diag_error(diags, decl->span, "%.*s must not be destroyed", STR_ARG(change->text));
    diag_detail(diag, "The plan would %s it, but its block sets prevent_destroy.",
                action_replaces(change->action) ? "replace" : "destroy");
    diag_hint(diag, "Remove prevent_destroy, or leave the instance out with -target.");
    return false;
}

static bool had_destroy_steps(const Object *object)
{
    for (size_t i = 0; i < object->step_count; i++) {
        if (record_is_for_destroy(&object->steps[i]))
            return true;
    }
    return false;
}

/* A record of format 1 does not say, so the files that are left must tell. */
static bool was_in_prov(const Config *config, const Object *object)
{
    if (object->destroy_values)
        return !value_is_null(object->destroy_values);
    for (size_t i = 0; i < config->file_count; i++) {
        if (!g_str_has_suffix(config->files[i]->name, ".prov"))
            return false;
    }
    return config->file_count > 0;
}

/* For an object whose block is gone, and whose steps no removed block holds. */
static bool report_lost_steps(const Run *run, const Object *prior, bool is_removed, Diags *diags)
{
    if (!had_destroy_steps(prior))
        return true;
    Str block = address_block(run->arena, &prior->address);
    bool stops = !is_removed && was_in_prov(run->config, prior);
    Diag *diag =
        stops ? diag_error(diags, NO_SPAN, "The destroy steps of %s would not run", block.ptr)
              : diag_warning(diags, NO_SPAN, "The destroy steps of %s will not run", block.ptr);
    diag_detail(diag, "They went with its block, and the state holds no step's text.");
    Address resource = prior->address;
    resource.key = (InstanceKey){0};
    if (stops)
        diag_hint(diag,
                  "To run them, put them in a block removed { from = %s }, or put the block back "
                  "with count = 0.\nTo forget it without them: hclrun state rm %s",
                  block.ptr, steps_quote(run->arena, address_text(run->arena, &resource)));
    else
        diag_hint(diag, "Put the block back with count = 0, or its steps in a removed block.");
    return !stops;
}

/* As in Terraform, a .tf file's run only for a whole object that has no successor yet. */
static bool steps_may_run(const Decl *decl, bool in_prov, const Object *prior, const Change *change,
                          Diags *diags)
{
    if (in_prov)
        return true;
    if (prior->tainted || prior->deposed.len)
        return false;
    if (!decl || change->action != ACTION_CREATE_THEN_DELETE)
        return true;
    diag_detail(diag_warning(diags, decl->span, "Destroy steps will not run"),
                "With create_before_destroy, here or in a block that depends on this one, the old "
                "object is destroyed without them. In a .prov file they run.");
    return false;
}

/* Adds `decl` to `set`, with what it is made from in its own module. */
static void add_with_sources(GHashTable *set, const Decl *decl)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (void *)decl);
    while (pending->len) {
        const Decl *next = g_ptr_array_steal_index(pending, pending->len - 1);
        if (!next || !g_hash_table_add(set, (void *)next) || next->kind != DECL_LOCAL)
            continue;
        for (size_t i = 0; i < next->need_count; i++) {
            if (next->needs[i].decl->kind != DECL_CALL)
                g_ptr_array_add(pending, (void *)next->needs[i].decl);
        }
    }
}

typedef struct {
    const Decl *resource;
    GHashTable *set;
    bool uses_each_value;
} Sources;

static void add_reference(void *context, const Reference *reference)
{
    Sources *sources = context;
    add_with_sources(sources->set, names_find(sources->resource->module, reference));
    if (reference->kind == REFERENCE_EACH && str_is(reference->name, "value") &&
        sources->resource->for_each && !sources->uses_each_value) {
        sources->uses_each_value = true;
        references_walk(sources->resource->for_each, NULL, add_reference, sources);
    }
}

/* Whether `reference` shares a variable or local with an argument whose change forces the
 * replacement. Its present value is then likely that of the new object. */
static bool may_have_changed(Arena *arena, const Decl *decl, const Change *change,
                             const Reference *reference)
{
    Sources forcing = {.resource = decl, .set = table_new(arena, NULL, NULL)};
    for (size_t i = 0; i < change->forcing_count; i++) {
        Str name = str_copy(arena, attribute_path_root(&change->forcing[i]));
        const Expr *argument = body_argument(decl->resource->body, name.ptr);
        if (argument)
            references_walk(argument, NULL, add_reference, &forcing);
    }
    Sources used = {.resource = decl, .set = table_new(arena, NULL, NULL)};
    add_reference(&used, reference);

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, used.set);
    for (void *source; g_hash_table_iter_next(&iterator, &source, NULL);) {
        if (g_hash_table_contains(forcing.set, source))
            return true;
    }
    return false;
}

static bool report_unrecorded(Arena *arena, const Decl *decl, const Change *change,
                              Unrecorded unrecorded, Diags *diags)
{
    for (size_t i = 0; i < unrecorded.count; i++) {
        const Reference *reference = &unrecorded.items[i];
        bool stops = change->forcing_count && may_have_changed(arena, decl, change, reference);
        Diag *diag = (stops ? diag_error : diag_warning)(diags, reference->span,
                                                         "The old value of %.*s is not recorded",
                                                         STR_ARG(span_text(reference->span)));
        diag_detail(diag,
                    "The instance was last applied before its destroy steps used this, or by an "
                    "hclrun that recorded no values. %s",
                    stops ? "It also decides the replacement, so with its present value the step "
                            "might act on the new object."
                          : "The step takes its present value.");
        if (stops) {
            diag_hint(diag, "Apply once with the old values, which records them, and then make "
                            "the change.");
            return false;
        }
    }
    return true;
}

/* What a destroy step takes from the present rests on the state as it is now, so apply will know no
 * more than the plan, but for what timestamp() and the like give. Any other unknown stops the plan.
 */
static bool check_known_at_apply(Planner *planner, Arena *arena, const Object *prior,
                                 const Change *change, Diags *diags)
{
    const Run *run = planner->run;
    size_t errors = diags->error_count;
    StepOwner owner;
    run->host->phase = PHASE_APPLY;
    destroy_values_recall(&planner->apply_scope.recorded, prior, arena, &owner);
    steps_rehearse_destroy(run->steps, &owner, prior, change, diags);
    run->host->phase = PHASE_PLAN;
    if (diags->error_count > errors)
        diags_append(diags, &planner->apply_scope.problems);
    return diags->error_count == errors;
}

static bool plan_destroy_steps(Planner *planner, const Object *prior, Change *change, Diags *diags)
{
    Arena *arena = arena_new();
    StepOwner owner;
    Unrecorded unrecorded = destroy_values_recall(&planner->recorded_scope, prior, arena, &owner);
    bool ok = report_unrecorded(arena, owner.decl, change, unrecorded, diags) &&
              steps_plan_destroy(planner->run->steps, &owner, prior, change, diags) &&
              (!owner.in_prov || check_known_at_apply(planner, arena, prior, change, diags));
    arena_free(arena);
    return ok;
}

bool plan_destruction(Planner *planner, const Object *prior, Change *change, Diags *diags)
{
    const Run *run = planner->run;
    const Decl *decl = decl_at(run->config, &change->address);
    const Removed *removed = decl ? NULL : removed_find(run->config, &change->address, NULL);
    if (!check_prevent_destroy(decl, prior, change, diags))
        return false;
    if (!decl && (!removed || !resource_has_destroy_steps(&removed->steps)))
        return report_lost_steps(run, prior, removed, diags);
    if (decl && !resource_has_destroy_steps(decl->resource))
        return true;
    return !steps_may_run(decl, decl ? decl->in_prov : removed->in_prov, prior, change, diags) ||
           plan_destroy_steps(planner, prior, change, diags);
}
