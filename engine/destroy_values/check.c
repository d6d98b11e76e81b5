/* Stops a destroy whose steps lack an old value, and so might act on the new object. */
#include "engine/destroy_values/internal.h"

#include "steps/context.h"
#include "value/convert.h"

/* An argument is converted before it is recorded, so 1 may have become "1". */
static bool is_same(Arena *arena, const Value *before, const Value *after)
{
    const Value *converted = before && after && value_is_wholly_known(after)
                                 ? value_convert(arena, after, before->type, NULL)
                                 : NULL;
    return converted && value_identical(before, converted);
}

/* Of a list or an object that is written out, only the items that differ. */
static void add_changed_parts(Origins *origins, const Site *site, const Expr *expr,
                              const Value *before, const Value *after)
{
    Arena *arena = origins->arena;
    if (is_same(arena, before, after))
        return;
    expr = expr_unparenthesized(expr);
    if (expr->kind != EXPR_TUPLE && expr->kind != EXPR_OBJECT) {
        origins_add(origins, site, expr);
        return;
    }
    bool is_tuple = expr->kind == EXPR_TUPLE;
    for (size_t i = 0; i < (is_tuple ? expr->tuple.count : expr->object.count); i++) {
        const Expr *item = is_tuple ? expr->tuple.items[i] : expr->object.items[i].value;
        Str name;
        if (!is_tuple && !expr_is_string(expr->object.items[i].key, &name)) {
            origins_add(origins, site, expr);
            return;
        }
        const Value *key = is_tuple ? value_int(arena, (int64_t)i) : value_string(arena, name);
        add_changed_parts(origins, site, item, part_at(arena, before, key),
                          part_at(arena, after, key));
    }
}

/* No plan compares the arguments of an instance that is destroyed, or replaced on request. A
 * provider may have respelt those of its own types. */
static void add_edited_arguments(Origins *causes, const Site *site, const Value *before)
{
    const Resource *resource = site->block->resource;
    if (resource->provider || resource->lifecycle.ignore_all || resource->lifecycle.ignored_count)
        return;
    for (size_t i = 0; i < resource->body->attribute_count; i++) {
        const Attribute *argument = &resource->body->attributes[i];
        const Value *now = site_evaluate(site, argument->value);
        const Value *then = as_mapping(before) ? value_get(before, argument->name.text) : NULL;
        if (then && now && value_is_wholly_known(now))
            add_changed_parts(causes, site, argument->value, then, now);
    }
}

/* Whatever shares one of these has likely changed with the object. */
static Origins changed_arguments(const Recall *recall, const Change *change)
{
    const Site *site = &recall->site;
    Origins causes = origins_new(recall->arena);
    Site present = *site;
    present.scope.base.substitutes = NULL;

    for (size_t i = 0; site->block && i < change->forcing_count; i++) {
        Str name = str_copy(recall->arena, attribute_path_root(&change->forcing[i]));
        const Value *key = value_string(recall->arena, name);
        const Expr *argument = body_argument(recall->resource->body, name.ptr);
        if (argument)
            add_changed_parts(&causes, &present, argument,
                              part_at(recall->arena, change->before, key),
                              part_at(recall->arena, change->after, key));
    }
    if (site->block && change->reason == REASON_TRIGGERED)
        origins_add_triggers(&causes, &present);
    if (site->block)
        add_edited_arguments(&causes, &present, change->before);
    return causes;
}

/* A creation step that differs from its record shows that a value has changed, though not which.
 * Unless one of `causes` accounts for that, it may be any that the step uses. */
static void add_changed_steps(Origins *causes, const Recall *recall, Steps *steps, StepOwner owner,
                              const Object *object)
{
    Arena *arena = recall->arena;
    Site present = recall->site;
    present.scope.base.substitutes = owner.scope.base.substitutes = NULL;
    owner.old_connection = NULL;
    owner.old_sources = NULL;

    size_t count;
    ArgumentGroup *groups = steps_changed_arguments(steps, &owner, object, arena, &count);
    for (size_t i = 0; i < count; i++) {
        Origins own = origins_new(arena);
        for (size_t j = 0; j < groups[i].count; j++)
            origins_add(&own, &present, groups[i].items[j]);
        if (origins_overlap(&own, causes))
            groups[i].count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < groups[i].count; j++)
            origins_add(causes, &present, groups[i].items[j]);
    }
}

static void report_unrecorded(Span span, Str name, bool stops, Diags *diags)
{
    Diag *diag = (stops ? diag_error : diag_warning)(
        diags, span, "The old value of %.*s is not recorded", STR_ARG(name));
    diag_detail(diag,
                "The instance was last applied before its destroy steps used this, or by an "
                "hclrun that recorded no values. %s",
                stops ? "What the instance was made from has changed with it, so with its present "
                        "value the step might act on another object."
                      : "The step takes its present value.");
    if (stops)
        diag_hint(diag,
                  "Apply once with the old values, which records them, and then make the change.");
}

static bool check_references(const Recall *recall, const Origins *causes, Diags *diags)
{
    for (size_t i = 0; i < recall->unrecorded_count; i++) {
        Operand reference = recall->unrecorded[i];
        Origins own = origins_new(recall->arena);
        if (causes->count)
            origins_add(&own, reference.site, reference.expr);
        bool stops = origins_overlap(&own, causes);
        report_unrecorded(reference.expr->span, span_text(reference.expr->span), stops, diags);
        if (stops)
            return false;
    }
    return true;
}

static void report_changed_file(Arena *arena, const FileRead *read, const Change *change,
                                Diags *diags)
{
    Diag *diag =
        diag_error(diags, read->span, "The old content of %s is not recorded", read->path.ptr);
    diag_detail(diag, "The file has changed, and the instance's arguments read it too, so the "
                      "destroy step might act on the new object. The state keeps no file that "
                      "may hold a secret, is large, or is read in a folder or for an item.");
    diag_hint(diag,
              "Put the old file back, run hclrun destroy -target=%s, and then make the change.\n"
              "If it is a credential, read it with sensitive(file(...)), which gives today's.",
              steps_quote(arena, change->text));
}

static bool check_files(const Recall *recall, FileReads reads, const Origins *causes,
                        const Change *change, Diags *diags)
{
    GHashTable *recorded = old_files_paths(recall), *deciding = file_reads_of_origins(causes);

    for (size_t i = 0; i < reads.count; i++) {
        FileReads known = file_reads_among(recall->arena, &reads.items[i], recorded);
        for (size_t j = 0; j < known.count; j++) {
            const FileRead *read = &known.items[j];
            if (!old_file_has_copy(recall, read) && old_file_has_changed(recall, read->path)) {
                report_changed_file(recall->arena, read, change, diags);
                return false;
            }
        }
        FileReads causing = file_reads_among(recall->arena, &reads.items[i], deciding);
        for (size_t j = 0; j < causing.count; j++) {
            const FileRead *read = &causing.items[j];
            if (!g_hash_table_contains(recorded, &read->path)) {
                report_unrecorded(read->span, read->path, true, diags);
                return false;
            }
        }
    }
    return true;
}

bool destroy_values_check(RecordedScope *present, const Object *object, const Change *change,
                          Arena *arena, StepOwner *owner, Diags *diags)
{
    const Recall *recall = recall_object(present, object, arena, owner);
    if (!recall)
        return true;
    FileReads reads = file_reads_at_destroy(recall);
    if (recall->unrecorded_count || reads.count) {
        Origins causes = changed_arguments(recall, change);
        if (owner->decl && recall->unrecorded_count)
            add_changed_steps(&causes, recall, present->run->steps, *owner, object);
        if (!check_references(recall, &causes, diags) ||
            !check_files(recall, reads, &causes, change, diags))
            return false;
    }
    return !owner->decl || recall->old_connection ||
           steps_check_old_host(present->run->steps, owner, object, diags);
}

static bool has_unchecked_destroy_steps(const Change *change)
{
    for (size_t i = 0; i < change->step_count; i++) {
        if (change->steps[i].on_destroy && change->steps[i].bound_by_text)
            return true;
    }
    return false;
}

bool destroy_values_check_plan(const Run *run, const Plan *plan)
{
    RecordedScope present = {.run = run, .inputs = plan->inputs, .external = &plan->external};
    size_t errors = run->diags->error_count;

    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (!has_unchecked_destroy_steps(change))
            continue;
        Arena *arena = arena_new();
        const Object *found = state_find(
            run->state, change->moved_from ? address_text(arena, change->moved_from) : change->text,
            change->deposed);
        if (found) {
            Object object = *found;
            size_t first = run->diags->count;
            object.address = change->address;
            destroy_values_check(&present, &object, change, arena, &(StepOwner){0}, run->diags);
            diags_set_address(run->diags, first, change->text);
        }
        arena_free(arena);
    }
    return run->diags->error_count == errors;
}
