/* What asks for a replacement from outside an instance: replace_triggered_by and -replace. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"
#include "value/number.h"

#include <stdlib.h>

static int compare_to_key(const void *key, const void *change)
{
    return key_compare(*(const InstanceKey *)key, ((const Change *)change)->address.key);
}

static bool alters(Arena *arena, const Change *change, const ReplaceTrigger *trigger,
                   const AttributePath *path)
{
    if (!change || !change_alters(change))
        return false;
    /* A due step's captures are unknown and so differ, which needs no step records. */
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
    *key = (InstanceKey){.kind = kind};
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
    const Slot *slot = module_tree_slot(candidate->block->module, trigger->resource);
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

bool plan_is_triggered(Candidate *candidate)
{
    const Lifecycle *lifecycle = &candidate->decl->resource->lifecycle;
    for (size_t i = 0; i < lifecycle->trigger_count; i++) {
        if (is_triggered(candidate, &lifecycle->triggers[i]))
            return true;
    }
    return false;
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
