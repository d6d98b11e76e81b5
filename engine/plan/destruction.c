/* What a plan does for each object that it destroys: checks that it may, and adds its destroy
 * steps.
 */
#include "engine/plan/internal.h"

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
    bool ok = destroy_values_check(&planner->recorded_scope, prior, change, arena, &owner, diags) &&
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
