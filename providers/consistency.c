#include "providers/consistency.h"

#include "schema/path.h"

/* Where a test has failed. It is filled in on the way back, and so from the last step. */
typedef struct {
    Arena *arena;
    AttributePath reversed;
} Fault;

static bool fail_at(Fault *fault, const Value *collection, size_t number)
{
    /* A set's elements have no keys, so nothing within one can be named. */
    if (collection->type->kind == TYPE_SET || value_is_sensitive(collection)) {
        fault->reversed = (AttributePath){0};
        return false;
    }
    const Value *step = type_is_mapping(collection->type)
                            ? value_key(fault->arena, collection, number)
                            : value_int(fault->arena, (int64_t)number);
    ARENA_APPEND(fault->arena, fault->reversed.steps, fault->reversed.count, step);
    return false;
}

static const char *describe(const Fault *fault, const char *problem)
{
    size_t count = fault->reversed.count;
    AttributePath path = {ARENA_ARRAY(fault->arena, const Value *, count), count};
    for (size_t i = 0; i < count; i++)
        path.steps[i] = fault->reversed.steps[count - 1 - i];
    if (count == 0)
        return str_printf(fault->arena, "The object %s.", problem).ptr;
    return str_printf(fault->arena, "The value of %s %s.",
                      attribute_path_text(fault->arena, &path).ptr, problem)
        .ptr;
}

/* The item of `other`, which may be NULL, in the place of item `number` of `value`; or NULL. */
static const Value *counterpart(const Value *value, size_t number, const Value *other)
{
    if (!other || !value_has_items(other) ||
        type_is_mapping(value->type) != type_is_mapping(other->type))
        return NULL;
    if (type_is_mapping(value->type))
        return value_get(other, value->keys[number]);
    return number < other->length ? other->items[number] : NULL;
}

static bool object_follows(Fault *fault, const Schema *schema, const Value *planned,
                           const Value *config, const Value *prior);

static bool nested_follows(Fault *fault, const Field *field, const Value *planned,
                           const Value *config, const Value *prior)
{
    const Schema *schema = field_objects(field);
    if (!nesting_is_collection(field->nesting))
        return object_follows(fault, schema, planned, config, prior);
    if (!value_has_items(planned) || !value_has_items(config))
        return false;
    if (field->nesting == NESTING_SET)
        return true;
    for (size_t i = 0; i < planned->length; i++) {
        const Value *written = counterpart(planned, i, config);
        if (!written || !object_follows(fault, schema, planned->items[i], written,
                                        counterpart(planned, i, prior)))
            return fail_at(fault, planned, i);
    }
    return planned->length == config->length;
}

static bool is_same(const Value *a, const Value *b)
{
    if (value_is_present(a) && value_is_present(b))
        return value_identical(a, b);
    return value_is_null(a) == value_is_null(b) && value_is_known(a) == value_is_known(b);
}

static bool field_follows(Fault *fault, const Field *field, const Value *planned,
                          const Value *config, const Value *prior)
{
    if (is_same(planned, config) || (field->flags & FIELD_WRITE_ONLY))
        return true;
    if (value_is_null(config))
        return field->flags & FIELD_COMPUTED;
    if ((field->flags & (FIELD_COMPUTED | FIELD_OPTIONAL)) == FIELD_COMPUTED)
        return true;
    /* The provider may say that a change means nothing. */
    if (!field->block && prior && !value_is_null(prior) && is_same(planned, prior))
        return true;
    return field_objects(field) && nested_follows(fault, field, planned, config, prior);
}

static bool object_follows(Fault *fault, const Schema *schema, const Value *planned,
                           const Value *config, const Value *prior)
{
    if (!value_has_items(planned) || !value_has_items(config) || !type_is_mapping(planned->type))
        return is_same(planned, config);
    for (size_t i = 0; i < planned->length; i++) {
        const Field *field = schema_field(schema, planned->keys[i]);
        const Value *written = counterpart(planned, i, config);
        if (!field || !written ||
            !field_follows(fault, field, planned->items[i], written,
                           counterpart(planned, i, prior)))
            return fail_at(fault, planned, i);
    }
    return true;
}

const char *plan_breaks_config(Arena *arena, const Schema *schema, const Value *planned,
                               const Value *config, const Value *prior)
{
    Fault fault = {.arena = arena};
    return object_follows(&fault, schema, planned, config, prior)
               ? NULL
               : describe(&fault, "is not what the configuration asks for");
}

static bool keeps(Fault *fault, const Value *planned, const Value *later);

/* Elements with unknowns may turn out equal, and so merge. */
static bool set_keeps(Arena *arena, const Value *planned, const Value *later)
{
    if (value_is_wholly_known(planned))
        return value_identical(planned, later);
    Fault ignored = {.arena = arena};
    bool *is_explained = ARENA_ARRAY(arena, bool, later->length);
    for (size_t i = 0; i < planned->length; i++) {
        bool is_kept = false;
        for (size_t j = 0; j < later->length; j++) {
            if (!(is_kept && is_explained[j]) &&
                keeps(&ignored, planned->items[i], later->items[j]))
                is_kept = is_explained[j] = true;
        }
        if (!is_kept)
            return false;
    }
    return later->length <= planned->length && !memchr(is_explained, false, later->length);
}

static bool keeps(Fault *fault, const Value *planned, const Value *later)
{
    if (!value_is_known(planned))
        return true;
    if (!value_has_items(planned) || !value_has_items(later))
        return is_same(planned, later);
    if (planned->type->kind == TYPE_SET)
        return set_keeps(fault->arena, planned, later);
    for (size_t i = 0; i < planned->length; i++) {
        const Value *item = counterpart(planned, i, later);
        if (!item || !keeps(fault, planned->items[i], item))
            return fail_at(fault, planned, i);
    }
    return planned->length == later->length;
}

const char *value_breaks_plan(Arena *arena, const Value *planned, const Value *later)
{
    Fault fault = {.arena = arena};
    return keeps(&fault, planned, later) ? NULL : describe(&fault, "is not what the plan showed");
}

const Value *value_without_unknowns(Arena *arena, const Value *value)
{
    if (value_is_wholly_known(value))
        return value;
    if (!value_is_known(value))
        return value_null(arena, value->type);
    const Value **items = ARENA_ARRAY(arena, const Value *, value->length);
    for (size_t i = 0; i < value->length; i++)
        items[i] = value_without_unknowns(arena, value->items[i]);
    return value_like(arena, value, items);
}
