/* Arguments such as restart_on, which list earlier steps of the same resource. */
#include "base/suggest.h"
#include "config/load/loader.h"

#define LIST_SUFFIX "_on"
#define PROVISIONER_PREFIX "self.steps."

static bool is_name(const Value *step)
{
    return step->type->kind == TYPE_STRING;
}

/* ensure.TYPE.NAME or self.steps.NAME, however it is spaced or indexed; or empty. */
static Str read_reference(Arena *arena, const Expr *item)
{
    AttributePath path = {0};
    const Expr *root = constant_path(arena, item, &path);

    if (!root || path.count != 2 || !is_name(path.steps[0]) || !is_name(path.steps[1]))
        return STR("");
    Str reference =
        str_printf(arena, "%.*s.%.*s.%.*s", STR_ARG(root->name), STR_ARG(value_text(path.steps[0])),
                   STR_ARG(value_text(path.steps[1])));
    return str_is(root->name, "ensure") || str_starts_with(reference, STR(PROVISIONER_PREFIX))
               ? reference
               : STR("");
}

static void report_unknown(Loader *loader, const Resource *resource, const Provisioner *step,
                           const Expr *item, Str reference)
{
    Diag *diag = diag_error(loader->diags, item->span, "Unknown step");
    Suggestion suggestion = suggest_for(reference);

    diag_detail(diag, "This resource has no step %.*s.", STR_ARG(reference));
    for (const Provisioner *earlier = resource->provisioners; earlier < step; earlier++) {
        if (earlier->name.len)
            suggest_offer(&suggestion, earlier->reference);
    }
    if (!suggest_hint(&suggestion, diag, item->span))
        diag_hint(diag, "An ensure block is ensure.TYPE.NAME. A provisioner needs name = \"NAME\", "
                        "and is then self.steps.NAME.");
}

/* NULL after an error. */
static const Provisioner *find_cause(Loader *loader, const Resource *resource,
                                     const Provisioner *step, const Expr *item, GHashTable *steps)
{
    Str reference = read_reference(loader->arena, constant_unquote(loader, item));
    const Provisioner *cause = g_hash_table_lookup(steps, &reference);

    if (cause && cause < step && !cause->on_destroy)
        return cause;
    if (cause) {
        Diag *diag = diag_error(loader->diags, item->span, "Not an earlier step");
        diag_detail(diag, "%s",
                    cause->on_destroy ? "It is a destroy step, which sets nothing off."
                    : cause == step   ? "A step cannot set itself off."
                                      : "Steps run in the order written, so it must come first.");
        diag_related(diag, cause->block->header, "it stands here");
    } else if (reference.len) {
        report_unknown(loader, resource, step, item, reference);
    } else if (item->kind != EXPR_ERROR) {
        diag_detail(diag_error(loader->diags, item->span, "Invalid entry in a list of steps"),
                    "It must name a whole step of this resource, with nothing computed: "
                    "ensure.TYPE.NAME, or self.steps.NAME for a provisioner.");
    }
    return NULL;
}

static void decode_list(Loader *loader, Resource *resource, Provisioner *step, const Field *field,
                        GHashTable *steps)
{
    Str action = {field->name, strlen(field->name) - strlen(LIST_SUFFIX)};
    size_t count;
    const Expr *const *items = constant_list(loader, &step->block->body, field->name, &count);

    for (size_t i = 0; i < count; i++) {
        StepTrigger trigger = {action, find_cause(loader, resource, step, items[i], steps)};
        if (trigger.cause)
            ARENA_APPEND(loader->arena, step->triggers, step->trigger_count, trigger);
    }
}

static Str reference_to(Arena *arena, const Provisioner *step)
{
    if (step->ensures)
        return step->name;
    return step->name.len ? str_printf(arena, PROVISIONER_PREFIX "%.*s", STR_ARG(step->name))
                          : str_printf(arena, "step %u", (unsigned)step->number + 1);
}

void decode_triggers(Loader *loader, Resource *resource)
{
    Provisioner *first = resource->provisioners, *end = first + resource->provisioner_count;
    GHashTable *steps = str_table_new(loader->arena);

    for (Provisioner *step = first; step < end; step++) {
        step->reference = reference_to(loader->arena, step);
        g_hash_table_insert(steps, &step->reference, step);
    }
    for (Provisioner *step = first; step < end; step++) {
        for (const Field *field = step->schema->fields; field->name; field++) {
            if (!(field->flags & FIELD_KEYWORD) || !body_attribute(&step->block->body, field->name))
                continue;
            step->lists_triggers = true;
            decode_list(loader, resource, step, field, steps);
        }
    }
}
