#include "engine/proposal.h"

#include "config/evaluate.h"
#include "schema/arguments.h"
#include "schema/objects.h"
#include "value/convert.h"
#include "value/number.h"

#include <stdlib.h>

static const Value **copy_items(Arena *arena, const Value *collection)
{
    return arena_copy(arena, collection->items, collection->length * sizeof(const Value *));
}

static const Value *item_at(const Value *value, const Value *step)
{
    int64_t number = attribute_step_number(value, step);
    return number < 0 ? NULL : value->items[number];
}

/* A map or object like `mapping`, which may be null, with `key` set to `item` or left out. */
static const Value *with_key(Arena *arena, const Value *mapping, Str key, const Value *item)
{
    Entry *entries = ARENA_ARRAY(arena, Entry, mapping->length + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < mapping->length; i++) {
        if (!str_equal(mapping->keys[i], key))
            entries[count++] = (Entry){mapping->keys[i], mapping->items[i]};
    }
    if (item)
        entries[count++] = (Entry){key, item};
    const Value *result = value_object(arena, entries, count);
    if (mapping->type->kind == TYPE_MAP)
        result = value_convert(arena, result, mapping->type, NULL);
    return result ? value_mark_if(arena, result, value_is_sensitive(mapping)) : mapping;
}

/* `value`, with what lies at the path as it is in `prior`. NULL stands for a missing item. */
static const Value *restore(Arena *arena, const Value *value, const Value *prior,
                            const Value **steps, size_t count)
{
    if (count == 0)
        return prior;
    if (!value || !value_is_known(value))
        return value;
    const Value *old_item = item_at(value, steps[0]);
    const Value *item = restore(arena, old_item, item_at(prior, steps[0]), steps + 1, count - 1);
    if (item == old_item)
        return value;

    if (type_is_mapping(value->type) && steps[0]->type->kind == TYPE_STRING) {
        const Value *result = with_key(arena, value, value_text(steps[0]), item);
        return result->length == 0 && prior && value_is_null(prior) ? prior : result;
    }
    if (!item || !old_item ||
        (type_is_collection(value->type) && !type_equal(item->type, old_item->type)))
        return value;
    const Value **items = copy_items(arena, value);
    items[attribute_step_number(value, steps[0])] = item;
    return value_like(arena, value, items);
}

static bool is_argument(const Field *field)
{
    return field->block || (field->flags & (FIELD_REQUIRED | FIELD_OPTIONAL));
}

static const Value *ignore_changes(Arena *arena, const Resource *resource, const Value *configured,
                                   const Value *prior)
{
    const Lifecycle *lifecycle = &resource->lifecycle;
    if (lifecycle->ignore_all)
        return prior;
    for (size_t i = 0; i < lifecycle->ignored_count; i++)
        configured = restore(arena, configured, prior, lifecycle->ignored[i].steps,
                             lifecycle->ignored[i].count);
    return configured;
}

static const Value *add_results(Arena *arena, const Schema *schema, const Value *configured,
                                const Value *prior)
{
    const Value **items = copy_items(arena, configured);
    for (uint32_t i = 0; i < configured->length; i++) {
        const Field *field = schema_field(schema, configured->keys[i]);
        if (!(field->flags & FIELD_COMPUTED) || (is_argument(field) && !value_is_null(items[i])))
            continue;
        const Value *recorded = prior ? value_get(prior, configured->keys[i]) : NULL;
        items[i] =
            recorded
                ? recorded
                : value_mark_if(arena,
                                value_unknown(arena, field->type ? field->type : items[i]->type),
                                field->flags & FIELD_SENSITIVE);
    }
    return value_object_of(arena, configured->type, items);
}

bool proposal_differs(const Value *prior, const Value *planned)
{
    for (uint32_t i = 0; i < planned->length; i++) {
        const Value *after = planned->items[i];
        const Value *before = value_get(prior, planned->keys[i]);
        if (value_is_null(after) && (!before || value_is_null(before)))
            continue;
        if (!before || !value_identical(before, after) || !value_same_marks(before, after))
            return true;
    }
    return false;
}

/* Its type alone may differ, as that of a conditional does once its other branch is known. */
static bool has_changed(Arena *arena, const Value *shown, const Value *now)
{
    if (!value_is_present(now) || value_identical(shown, now))
        return false;
    now = value_convert(arena, now, shown->type, NULL);
    return !now || value_equals(shown, now) == EQUALITY_FALSE;
}

/* Results stay as planned. NULL if an argument that the plan showed has come out otherwise. */
static const Value *keep_planned(const Evaluator *ev, const Arguments *arguments,
                                 const Value *planned, const Value *proposed)
{
    const Value **items = copy_items(ev->arena, proposed);
    for (uint32_t i = 0; i < proposed->length; i++) {
        const Value *shown = value_get(planned, proposed->keys[i]);
        if (!shown || !value_is_wholly_known(shown))
            continue;
        const Field *field = schema_field(arguments->schema, proposed->keys[i]);
        if (is_argument(field) && has_changed(ev->arena, shown, items[i])) {
            Diag *diag = diag_error(ev->diags, arguments_span(arguments, field->name),
                                    "The argument \"%s\" is not what the plan showed", field->name);
            diag_detail(diag,
                        "Something that it is made from, most likely a file, has changed since.");
            diag_hint(diag, "Plan again.");
            return NULL;
        }
        items[i] = shown;
    }
    return value_object_of(ev->arena, proposed->type, items);
}

const Value *proposal_make(const Evaluator *ev, const Resource *resource,
                           const Arguments *arguments, const Value *prior, const Value *planned)
{
    if (resource->descriptor->installed)
        return object_with_unknown_results(ev->arena, resource->schema, arguments->value);
    const Value *value =
        prior ? ignore_changes(ev->arena, resource, arguments->value, prior) : arguments->value;
    value = add_results(ev->arena, resource->schema, value, prior);
    return planned ? keep_planned(ev, arguments, planned, value) : value;
}

ProviderCall proposal_request(const Evaluator *ev, const Resource *resource,
                              const Arguments *arguments, const Value *prior, const Value *planned)
{
    ProviderCall call = {.operation = PROVIDER_PLAN,
                         .type = resource->descriptor,
                         .config = *arguments,
                         .prior = prior};
    if (!resource->descriptor->installed) {
        call.proposed = proposal_make(ev, resource, arguments, prior, planned);
        return call;
    }
    Arena *arena = ev->arena;
    const Schema *schema = resource->schema;
    const Value *config =
        prior ? ignore_changes(arena, resource, arguments->value, prior) : arguments->value;
    call.effective_config = config == prior ? object_without_results(arena, schema, prior) : config;
    call.proposed = object_propose(
        arena, schema, object_without_write_only(arena, schema, call.effective_config), prior);
    return call;
}

/* A write-only argument is null on both sides, so there the provider's word is taken. */
static bool has_changed_at(const ProviderCall *call, const AttributePath *path)
{
    const Value *before = attribute_path_get(call->prior, path);
    const Value *after = attribute_path_get(call->result, path);
    bool had_value = before && !value_is_null(before), has_value = after && !value_is_null(after);
    if (had_value || has_value)
        return !had_value || !has_value || !value_identical(before, after);
    const Field *field = schema_field(&call->type->schema, attribute_path_root(path));
    for (size_t i = 1; field && field_objects(field) && i < path->count; i++) {
        i += nesting_is_collection(field->nesting);
        bool is_name = i < path->count && path->steps[i]->type->kind == TYPE_STRING;
        field = is_name ? schema_field(field_objects(field), value_text(path->steps[i])) : NULL;
    }
    return field && (field->flags & FIELD_WRITE_ONLY);
}

static int compare_paths(const void *left, const void *right)
{
    const AttributePath *a = left, *b = right;
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        const Value *one = a->steps[i], *other = b->steps[i];
        int order =
            one->type->kind != other->type->kind ? (int)one->type->kind - (int)other->type->kind
            : one->type->kind == TYPE_STRING     ? str_compare(value_text(one), value_text(other))
                                                 : number_compare(one, other);
        if (order)
            return order;
    }
    return (a->count > b->count) - (a->count < b->count);
}

static void keep_changed_paths(ProviderCall *call)
{
    AttributePath *paths = call->requires_replace;
    size_t count = call->prior ? call->requires_replace_count : 0, kept = 0;
    if (count)
        qsort(paths, count, sizeof *paths, compare_paths);
    for (size_t i = 0; i < count; i++) {
        if ((kept == 0 || compare_paths(&paths[kept - 1], &paths[i]) != 0) &&
            has_changed_at(call, &paths[i]))
            paths[kept++] = paths[i];
    }
    call->requires_replace_count = kept;
}

void proposal_settle(const Resource *resource, ProviderCall *call)
{
    if (!call->type->installed)
        return;
    Arena *arena = call->arena;
    const Schema *schema = resource->schema;
    if (call->is_loose && call->prior)
        call->result =
            value_unmark_deep(arena, ignore_changes(arena, resource, call->result, call->prior));
    call->result = proposal_mark(arena, schema, call->result,
                                 object_without_write_only(arena, schema, call->effective_config));
    keep_changed_paths(call);
}

const Value *proposal_mark(Arena *arena, const Schema *schema, const Value *value,
                           const Value *model)
{
    return object_mark_sensitive(arena, schema, value_mark_like(arena, value, model));
}

bool resource_conditions_hold(Evaluator *ev, const Conditions *conditions, bool refresh_only,
                              const char *summary)
{
    Severity severity = refresh_only ? SEVERITY_WARNING : SEVERITY_ERROR;
    return conditions_check(ev, conditions, severity, summary) || refresh_only;
}
