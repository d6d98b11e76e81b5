/* The action for one instance of a built-in type. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"
#include "providers/provider.h"
#include "value/convert.h"
#include "value/number.h"

#include <stdlib.h>

const Value *plan_refresh(const Planner *planner, const Object *prior, Span span)
{
    const ResourceType *type =
        catalog_find(planner->run->config->catalog, prior->address.type, false);
    if (!type)
        return prior->value;
    Arena *scratch = planner->tree->scratch;
    const Value *value = prior->value;
    if (planner->options->refresh) {
        ProviderCall call = {.operation = PROVIDER_READ,
                             .type = type,
                             .prior = value,
                             .arena = scratch,
                             .diags = planner->run->diags,
                             .config.span = span};
        provider_perform(&call, -1);
        value = call.result;
    }
    if (value && !value_is_null(value))
        value = proposal_mark(scratch, &type->schema, value, prior->value);
    return value ? module_tree_keep(planner->tree, value) : NULL;
}

static int compare_to_key(const void *key, const void *change)
{
    return key_compare(*(const InstanceKey *)key, ((const Change *)change)->address.key);
}

static bool alters(Arena *arena, const Change *change, const ReplaceTrigger *trigger,
                   const AttributePath *path)
{
    if (!change || !(change->action == ACTION_UPDATE || action_replaces(change->action)))
        return false;
    /* What a step captures changes just when the step is due, so no record is needed. */
    const Resource *resource = trigger->resource->resource;
    const Value *before =
        attribute_path_get(steps_attach(arena, resource, change->before, NULL, 0, NULL, 0), path);
    const Value *after = attribute_path_get(
        steps_attach(arena, resource, change->after, NULL, 0, change->steps, change->step_count),
        path);
    return path->count == 0 ||
           (before && after ? !value_identical(before, after) : before != after);
}

static bool eval_key(Evaluator *ev, const Expr *expr, KeyKind kind, InstanceKey *key)
{
    const Value *value =
        eval_as(ev, expr, kind == KEY_NAME ? &type_string : &type_number, "the instance key");
    *key = (InstanceKey){kind};
    if (value_is_present(value) && kind == KEY_NAME)
        key->name = value_text(value);
    return value_is_present(value) && (kind == KEY_NAME || number_to_int(value, &key->index));
}

static bool eval_path(Evaluator *ev, const ReplaceTrigger *trigger, AttributePath *path)
{
    *path = (AttributePath){ARENA_ARRAY(ev->arena, const Value *, trigger->step_count),
                            trigger->step_count};
    for (size_t i = 0; i < path->count; i++) {
        path->steps[i] = eval_expr(ev, trigger->steps[i]);
        if (!value_is_present(path->steps[i]))
            return false;
    }
    return true;
}

static bool is_triggered(Candidate *candidate, const ReplaceTrigger *trigger)
{
    const Slot *slot = module_tree_slot(candidate->module, trigger->resource);
    AttributePath path;
    if (!slot->altered || !eval_path(&candidate->ev, trigger, &path))
        return false;
    const Change *changes = &g_array_index(candidate->planner->changes, Change, slot->first_change);
    InstanceKey key;
    if (trigger->key)
        return eval_key(&candidate->ev, trigger->key, slot->expansion.kind, &key) &&
               alters(candidate->ev.arena,
                      bsearch(&key, changes, slot->change_count, sizeof *changes, compare_to_key),
                      trigger, &path);
    for (size_t i = 0; path.count && i < slot->change_count; i++) {
        if (alters(candidate->ev.arena, &changes[i], trigger, &path))
            return true;
    }
    return path.count == 0;
}

bool plan_is_asked_to_replace(const Candidate *candidate)
{
    const PlanOptions *options = candidate->planner->options;
    for (size_t i = 0; i < options->replace_count; i++) {
        if (address_compare(&options->replace[i], &candidate->change.address) == 0)
            return true;
    }
    return false;
}

/* Why the instance must be replaced whatever its arguments are; or REASON_NONE. */
static Reason outside_reason(Candidate *candidate)
{
    const Lifecycle *lifecycle = &candidate->decl->resource->lifecycle;
    if (candidate->prior->tainted)
        return REASON_TAINTED;
    if (plan_is_asked_to_replace(candidate))
        return REASON_REQUESTED;
    for (size_t i = 0; i < lifecycle->trigger_count; i++) {
        if (is_triggered(candidate, &lifecycle->triggers[i]))
            return REASON_TRIGGERED;
    }
    return REASON_NONE;
}

static void set_after(Candidate *candidate, const Value *value)
{
    const ModuleTree *tree = candidate->planner->tree;
    candidate->change.after =
        value_keep_like(tree->run->arena, tree->scratch, value, candidate->model);
}

static ProviderCall ask(Candidate *candidate, ProviderOperation operation,
                        const Arguments *arguments, const Value *prior)
{
    const Resource *resource = candidate->decl->resource;
    ProviderCall call = {.operation = operation,
                         .type = resource->descriptor,
                         .prior = prior,
                         .proposed =
                             proposal_make(&candidate->ev, resource, arguments, prior, NULL),
                         .arena = candidate->ev.arena,
                         .diags = candidate->ev.diags,
                         .config = *arguments};
    provider_perform(&call, -1);
    return call;
}

/* Decides between no action, an update and a replacement. Sets `after` for the first two. */
static bool compare_with_prior(Candidate *candidate, const Arguments *arguments)
{
    const Planner *planner = candidate->planner;
    Change *change = &candidate->change;
    ProviderCall call = ask(candidate, PROVIDER_PLAN, arguments, change->before);
    const Value *proposed = call.result;
    if (!proposed)
        return false;

    change->reason = outside_reason(candidate);
    change->forcing = arena_copy(planner->run->arena, call.requires_replace,
                                 call.requires_replace_count * sizeof(Str));
    for (size_t i = 0; i < call.requires_replace_count; i++)
        ((Str *)change->forcing)[i] = str_copy(planner->run->arena, change->forcing[i]);
    change->forcing_count = change->reason == REASON_TAINTED ? 0 : call.requires_replace_count;
    if (change->reason == REASON_NONE && call.requires_replace_count)
        change->reason = REASON_CANNOT_UPDATE;

    if (change->reason != REASON_NONE) {
        bool overlaps = planner->dependencies[candidate->decl->order].create_before_destroy;
        change->action = overlaps ? ACTION_CREATE_THEN_DELETE : ACTION_DELETE_THEN_CREATE;
    } else if (proposal_differs(change->before, proposed)) {
        change->action = ACTION_UPDATE;
        set_after(candidate, proposed);
    } else {
        change->after = change->before;
    }
    return true;
}

bool plan_managed(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    const Decl *decl = candidate->decl;
    const Object *prior = candidate->prior;
    Change *change = &candidate->change;

    const Value *current = prior ? plan_refresh(planner, prior, decl->span) : NULL;
    if (prior && !current)
        return false;
    if (prior && value_is_null(current))
        change->reason = REASON_VANISHED;
    else
        change->before = current;
    if (planner->options->mode == PLAN_REFRESH_ONLY) {
        change->after = change->before;
        change->before = prior ? prior->value : NULL;
        change->action = prior && !change->after ? ACTION_FORGET : ACTION_NONE;
        return true;
    }

    Arguments arguments;
    if (!resource_arguments_eval(&candidate->ev, decl, &arguments))
        return false;
    if (!change->before)
        change->action = ACTION_CREATE;
    else if (!compare_with_prior(candidate, &arguments))
        return false;
    if (!action_creates(change->action))
        return plan_steps(candidate, prior);

    const Value *proposed = ask(candidate, PROVIDER_PLAN, &arguments, NULL).result;
    if (!proposed || (action_replaces(change->action) && !plan_destruction(planner, prior, change)))
        return false;
    set_after(candidate, proposed);
    return plan_steps(candidate, NULL);
}

bool plan_data(Candidate *candidate)
{
    const Decl *decl = candidate->decl;
    const Resource *resource = decl->resource;
    Evaluator *ev = &candidate->ev;
    Change *change = &candidate->change;

    Arguments arguments;
    if (!resource_arguments_eval(ev, decl, &arguments))
        return false;
    const Value *configured = arguments.value;
    const Value *value = proposal_make(ev, resource, &arguments, NULL, NULL);
    if (!value_is_wholly_known(configured) || candidate->must_wait) {
        change->action =
            candidate->planner->options->mode == PLAN_NORMAL ? ACTION_READ : ACTION_NONE;
        change->reason =
            value_is_wholly_known(configured) ? REASON_DEPENDENCY_PENDING : REASON_CONFIG_UNKNOWN;
        if (change->action == ACTION_NONE)
            return true;
    } else if (value) {
        const Value *read = ask(candidate, PROVIDER_READ_DATA, &arguments, NULL).result;
        arguments.value = value;
        value = read;
        /* What a check cannot read yet, the apply may well bring about. */
        if (resource->check && candidate->planner->options->mode == PLAN_NORMAL) {
            change->action = ACTION_READ;
            change->reason = REASON_IN_CHECK;
            value = value ? value : arguments.value;
        }
    }
    if (!value)
        return false;
    set_after(candidate, proposal_mark(ev->arena, resource->schema, value, configured));
    change->before = change->action == ACTION_NONE ? change->after : NULL;
    return true;
}
