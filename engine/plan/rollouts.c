/* Evaluates the rollouts of a plan, and refuses one that could not keep to its limits. */
#include "engine/destroy_blocks.h"
#include "engine/plan/internal.h"

static bool tighten(ModuleInstance *instance, const Decl *decl, Diags *diags, Rollout *limits)
{
    ModuleScope scope = module_tree_scope(instance);
    Evaluator ev = module_tree_evaluator(instance, &scope);
    ev.diags = diags;
    bool ok = rollout_eval(&ev, decl, true, limits);
    arena_reset(instance->tree->scratch);
    return ok;
}

/* A destroy plans no blocks, nor does any plan those of a module instance that is gone. */
static Rollout recorded_limits(Planner *planner, const Decl *decl)
{
    const ModuleTree *tree = recorded_scope_root(&planner->recorded_scope)->tree;
    const ModuleInstances *instances = module_tree_instances(tree, decl->module);
    Rollout limits = NO_ROLLOUT;
    Diags dropped = {0};
    for (size_t i = 0; i < instances->count; i++) {
        /* If they are not known yet, one at a time is within any limits. */
        if (!tighten(instances->items[i], decl, &dropped, &limits))
            limits = (Rollout){.parallelism = 1};
    }
    diags_clear(&dropped);
    return limits;
}

static Rollout limits_of(Planner *planner, const Decl *decl, bool destroys)
{
    const ModuleInstances *instances = module_tree_instances(planner->tree, decl->module);
    if (planner->options->mode == PLAN_DESTROY || !planner->targeting.selected[decl->order] ||
        instances->count == 0)
        return destroys ? recorded_limits(planner, decl) : NO_ROLLOUT;

    Rollout limits = NO_ROLLOUT;
    for (size_t i = 0; i < instances->count; i++) {
        if (!tighten(instances->items[i], decl, planner->run->diags, &limits))
            break;
    }
    return limits;
}

/* What the plan destroys in one member. */
typedef struct {
    bool early;
    const Change *cause; /* an early destroy outside it, which waits for one of its own; or NULL */
} Losses;

static void note_loss(Losses *all, const Member *member, const DestroyBlock *block)
{
    for (; member; member = member->group->enclosing) {
        Losses *losses = &all[member->number];
        losses->early = true;
        if (block->dependency_destroy &&
            (member != member_module(member) || block->dependency_depth < member_depth(member)))
            losses->cause = block->dependency_destroy;
    }
}

static Diag *refuse(const Run *run, const RolloutGroup *group, const char *verb)
{
    uint32_t width = rollout_width(&group->limits);
    const char *name = width == group->limits.parallelism ? "parallelism" : "canary";
    return diag_error(run->diags, rollout_argument(group->decl, name)->span,
                      "%.*s cannot be %s %u at a time", STR_ARG(group->decl->address), verb,
                      (unsigned)width);
}

static const char *way_to_allow(const RolloutGroup *group)
{
    return group->limits.canary ? "raise canary, and parallelism if it is set"
                                : "raise parallelism";
}

static void refuse_for_dependency(const Run *run, const RolloutGroup *group, const Change *cause,
                                  size_t replaced)
{
    bool is_replaced = action_replaces(cause->action);
    Str target = address_block(run->arena, &cause->address);
    g_autofree char *quoted = g_shell_quote(cause->address.depth ? cause->text.ptr : target.ptr);

    Diag *diag = refuse(run, group, "replaced");
    diag_detail(diag,
                "It depends on %.*s, which is %s too. The %zu instances to replace would all be "
                "destroyed before that is, and only then would the first be made again.",
                STR_ARG(cause->text), is_replaced ? "replaced" : "destroyed", replaced);
    diag_hint(diag, "Apply that change first, with -target=%s%s. To allow the outage, %s.", quoted,
              is_replaced
                  ? "; or give its block create_before_destroy, if old and new can exist together"
                  : "",
              way_to_allow(group));
}

static void refuse_for_keys(const Run *run, const RolloutGroup *group, size_t dropped)
{
    Diag *diag = refuse(run, group, "replaced");
    diag_detail(diag,
                "None of its keys stays, so all %zu instances would be destroyed before the first "
                "new one is made.",
                dropped);
    diag_hint(diag,
              "Add the new keys in one apply and drop the old in the next, or rename them with "
              "moved blocks. To allow the outage, %s.",
              way_to_allow(group));
}

static void check_outage(const Run *run, const Plan *plan, const RolloutGroup *group,
                         const Losses *all)
{
    size_t replaced = 0, dropped = 0, kept = 0, added = 0;
    const Change *cause = NULL;
    for (size_t i = 0; i < group->member_count; i++) {
        const Member *member = group->members[i];
        const Losses *losses = &all[member->number];
        if (member->stays && losses->cause) {
            cause = losses->cause;
            replaced++;
        }
        dropped += !member->stays && losses->early;
        kept += member->stays && member->existed;
        added += member->stays && !member->existed;
    }
    uint32_t width = rollout_width(&group->limits);
    if (replaced > width)
        refuse_for_dependency(run, group, cause, replaced);
    else if (!kept && added && dropped > width && !plan_is_partial(plan))
        refuse_for_keys(run, group, dropped);
}

static void check_outages(const Planner *planner, const Plan *plan, const Rollouts *rollouts)
{
    Arena *scratch = planner->tree->scratch;
    DestroyBlocks blocks = destroy_blocks_of(planner->tree, plan, planner->dependencies, rollouts,
                                             &planner->priors.snapshot);
    Losses *losses = ARENA_ARRAY(scratch, Losses, rollouts->member_count);
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (action_deletes(change->action) && !destroys_late(blocks.of_change[i], change))
            note_loss(losses, rollouts->of_change[i], blocks.of_change[i]);
    }
    for (size_t i = 0; i < rollouts->group_count; i++)
        check_outage(planner->run, plan, rollouts->groups[i], losses);
    arena_reset(scratch);
}

/* An output may lead back to a variable of the same module block, and is then awaited from all its
 * instances. Returns a variable through which one change in the module waits for another so. */
static const Decl *find_feedback(const Planner *planner, const Decl *call)
{
    typedef struct {
        bool follows_change;
        const Decl *variable;
    } Upstream;
    const Config *config = planner->run->config;
    Upstream *all = ARENA_ARRAY(planner->tree->scratch, Upstream, config->decl_count);
    for (size_t i = call->order; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        Upstream *own = &all[i];
        for (size_t j = 0; j < decl->need_count; j++) {
            const Decl *need = decl->needs[j].decl;
            const Upstream *upstream = &all[need->order];
            own->follows_change |= upstream->follows_change;
            if (upstream->variable)
                own->variable = upstream->variable;
            else if (upstream->follows_change && decl->kind == DECL_VARIABLE &&
                     decl->module == call->called &&
                     (need->module != decl->module || need->kind == DECL_OUTPUT))
                own->variable = decl;
        }
        if (planner->progress[i].pending && module_is_within(decl->module, call->called)) {
            if (own->variable)
                return own->variable;
            own->follows_change = true;
        }
    }
    return NULL;
}

static void check_feedback(const Planner *planner, const Rollouts *rollouts)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < rollouts->group_count; i++) {
        const RolloutGroup *group = rollouts->groups[i];
        if (group->decl->kind != DECL_CALL ||
            group->changed_count <= rollout_width(&group->limits) ||
            !g_hash_table_add(checked, (Decl *)group->decl))
            continue;
        const Decl *variable = find_feedback(planner, group->decl);
        arena_reset(planner->tree->scratch);
        if (!variable)
            continue;
        Diag *diag = refuse(planner->run, group, "changed");
        diag_detail(diag,
                    "Its argument \"%.*s\" comes from its own outputs, so no instance can finish "
                    "until the others have begun.",
                    STR_ARG(variable->name));
        diag_hint(diag, "Move what gives that value out of the module, or apply it first with "
                        "-target.");
    }
}

void plan_rollouts(Planner *planner, Plan *plan)
{
    const Run *run = planner->run;
    size_t errors = run->diags->error_count;
    bool destroys = plan_tally(plan).destroy;
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        PlannedRollout rollout = {
            .block = decl->address,
            .limits = rollout_is_written(decl) ? limits_of(planner, decl, destroys) : NO_ROLLOUT,
        };
        if (rollout_is_set(&rollout.limits))
            ARENA_APPEND(run->arena, plan->rollouts, plan->rollout_count, rollout);
    }
    if (plan->rollout_count == 0 || plan->destroy || run->diags->error_count > errors)
        return;

    const Rollouts *rollouts = rollouts_of(run->arena, run->config, plan);
    check_feedback(planner, rollouts);
    if (destroys)
        check_outages(planner, plan, rollouts);
}
