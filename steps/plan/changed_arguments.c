/* A record does not hold a step's arguments, but its digest tells which of them may have changed.
 */
#include "steps/context.h"
#include "steps/ensure/ensure.h"
#include "steps/records.h"

static void add(ArgumentGroup *group, Arena *arena, const Expr *expr)
{
    if (expr)
        ARENA_APPEND(arena, group->items, group->count, expr);
}

/* The resource's own connection is left to steps_check_old_host. */
static ArgumentGroup arguments_of(const Step *step, Aspect aspect, Arena *arena)
{
    const Provisioner *provisioner = step->provisioner;
    const Body *body = &provisioner->block->body;
    ArgumentGroup group = {0};

    for (const TrackedField *field = step->type->tracked; field->name; field++) {
        if (field->aspect == aspect)
            add(&group, arena, body_argument(body, field->name));
    }
    if (aspect == ASPECT_COMMANDS && step->type->converges) {
        for (const Field *field = step->type->schema.fields; field->name; field++) {
            if (ensure_field_describes(field))
                add(&group, arena, body_argument(body, field->name));
        }
    }
    if (aspect == ASPECT_HOST && provisioner->connection) {
        for (size_t i = 0; i < provisioner->connection->body.attribute_count; i++)
            add(&group, arena, provisioner->connection->body.attributes[i].value);
    }
    if (group.count)
        add(&group, arena, provisioner->for_each);
    return group;
}

static Aspects known_changes(const PairedStep *paired)
{
    if (!paired->prior || !paired->step.evaluated || !record_has_run(&paired->record))
        return 0;
    return records_changes(&paired->step, paired->digest, &paired->record) & ~paired->unknown;
}

ArgumentGroup *steps_changed_arguments(Steps *steps, const StepOwner *owner, const Object *prior,
                                       Arena *arena, size_t *count)
{
    StepRecords records = {.owner = *owner, .value = prior->value, .prior = prior};
    Diags ignored = {0}; /* these steps will not run */
    ArgumentGroup *groups = NULL;

    *count = 0;
    records.owner.facts = prior->facts;
    records_open(&records, steps, steps->scratch, &ignored);
    for (size_t i = 0; i < records.count; i++) {
        Aspects changes = known_changes(&records.paired[i]);
        for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
            if (changes & ASPECT_BIT(aspect))
                ARENA_APPEND(arena, groups, *count,
                             arguments_of(&records.paired[i].step, aspect, arena));
        }
    }
    diags_clear(&ignored);
    arena_reset(steps->scratch);
    return groups;
}
