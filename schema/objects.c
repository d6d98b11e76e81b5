#include "schema/objects.h"

#include <stdlib.h>

typedef const Value *Rewrite(Arena *arena, const Field *field, const Value *value);

/* The number of the field's item in a present object, or -1. */
static ptrdiff_t item_number(const Value *object, const Field *field)
{
    Str name = str_of(field->name);
    const Str *key = object->length
                         ? bsearch(&name, object->keys, object->length, sizeof name, str_order)
                         : NULL;
    return key ? key - object->keys : -1;
}

/* A collection that is copied only once one of its items changes. */
typedef struct {
    Arena *arena;
    const Value *original;
    const Value **items;
} Draft;

static void draft_set(Draft *draft, size_t number, const Value *item)
{
    const Value *original = draft->original;
    if (item == original->items[number])
        return;
    if (!draft->items)
        draft->items =
            arena_copy(draft->arena, original->items, original->length * sizeof(const Value *));
    draft->items[number] = item;
}

static const Value *draft_value(const Draft *draft)
{
    const Value *original = draft->original;
    if (!draft->items)
        return original;
    /* An attribute of any type may have changed the type of the items. */
    if (!type_is_collection(original->type) ||
        type_equal(draft->items[0]->type, original->type->element))
        return value_like(draft->arena, original, draft->items);
    const Value *collected = value_collect(draft->arena, original->type->kind, original->keys,
                                           draft->items, original->length);
    return collected ? value_add_marks(draft->arena, collected, value_marks(original)) : original;
}

static bool is_object(const Value *value)
{
    return value && value_has_items(value) && type_is_mapping(value->type);
}

static const Value *rewrite_object(Arena *arena, const Schema *schema, const Value *object,
                                   Rewrite *rewrite);

static const Value *rewrite_nested(Arena *arena, const Field *field, const Value *value,
                                   Rewrite *rewrite)
{
    const Schema *schema = field_objects(field);
    if (!schema || !value_has_items(value))
        return value;
    if (!nesting_is_collection(field->nesting))
        return rewrite_object(arena, schema, value, rewrite);
    Draft draft = {.arena = arena, .original = value};
    for (size_t i = 0; i < value->length; i++)
        draft_set(&draft, i, rewrite_object(arena, schema, value->items[i], rewrite));
    return draft_value(&draft);
}

static const Value *rewrite_object(Arena *arena, const Schema *schema, const Value *object,
                                   Rewrite *rewrite)
{
    if (!is_object(object))
        return object;
    Draft draft = {.arena = arena, .original = object};
    for (const Field *field = schema->fields; field->name; field++) {
        ptrdiff_t number = item_number(object, field);
        if (number >= 0)
            draft_set(&draft, (size_t)number,
                      rewrite(arena, field,
                              rewrite_nested(arena, field, object->items[number], rewrite)));
    }
    return draft_value(&draft);
}

static const Value *mark_sensitive(Arena *arena, const Field *field, const Value *value)
{
    return value_mark_if(arena, value,
                         (field->flags & FIELD_SENSITIVE) && !value_is_sensitive(value));
}

const Value *object_mark_sensitive(Arena *arena, const Schema *schema, const Value *object)
{
    return rewrite_object(arena, schema, object, mark_sensitive);
}

static const Value *drop_write_only(Arena *arena, const Field *field, const Value *value)
{
    return field->flags & FIELD_WRITE_ONLY ? value_null(arena, field->type) : value;
}

const Value *object_without_write_only(Arena *arena, const Schema *schema, const Value *object)
{
    return rewrite_object(arena, schema, object, drop_write_only);
}

static const Value *drop_result(Arena *arena, const Field *field, const Value *value)
{
    bool is_result = (field->flags & (FIELD_COMPUTED | FIELD_OPTIONAL)) == FIELD_COMPUTED;
    return is_result ? value_null(arena, field->type) : value;
}

const Value *object_without_results(Arena *arena, const Schema *schema, const Value *object)
{
    return rewrite_object(arena, schema, object, drop_result);
}

static const Value *await_result(Arena *arena, const Field *field, const Value *value)
{
    bool is_awaited = (field->flags & FIELD_COMPUTED) && value_is_null(value);
    return is_awaited ? value_unknown(arena, field->type) : value;
}

const Value *object_with_unknown_results(Arena *arena, const Schema *schema, const Value *object)
{
    return rewrite_object(arena, schema, object, await_result);
}

const Value *field_without_blocks(Arena *arena, const Field *field)
{
    const Type *type = field_type(arena, field);
    switch (field->nesting) {
    case NESTING_LIST:
        return type->element ? value_list(arena, type->element, NULL, 0)
                             : value_tuple(arena, NULL, 0);
    case NESTING_SET:
        return value_set(arena, type->element, NULL, 0);
    case NESTING_MAP:
        return type->element ? value_map(arena, type->element, NULL, 0)
                             : value_object(arena, NULL, 0);
    case NESTING_SINGLE:
        return value_null(arena, type);
    case NESTING_GROUP:
        break;
    }
    const Value **items = ARENA_ARRAY(arena, const Value *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const Field *inner = schema_field(field->block, type->members[i].name);
        items[i] =
            inner->block ? field_without_blocks(arena, inner) : value_null(arena, inner->type);
    }
    return value_object_of(arena, type, items);
}

static const Value *fill_blocks(Arena *arena, const Field *field, const Value *value)
{
    return field->block && value_is_null(value) ? field_without_blocks(arena, field) : value;
}

const Value *object_with_empty_blocks(Arena *arena, const Schema *schema, const Value *object)
{
    return rewrite_object(arena, schema, object, fill_blocks);
}

const Type *field_constraint(Arena *arena, const Field *field)
{
    const Schema *schema = field_objects(field);
    if (!schema)
        return field->type;
    size_t count = schema_field_count(schema);
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, count);
    for (size_t i = 0; i < count; i++) {
        const Field *inner = &schema->fields[i];
        members[i] = (TypeMember){.name = str_of(inner->name),
                                  .type = field_constraint(arena, inner),
                                  .optional = !(inner->flags & FIELD_REQUIRED)};
    }
    return nesting_type(arena, field->nesting, type_object(arena, members, count));
}

/* Whether a nested attribute holds something that only a configuration can have put there. */
static bool was_configured(const Field *field, const Value *value)
{
    const Schema *schema = field_objects(field);
    if (!schema || !value_has_items(value))
        return false;
    bool is_collection = nesting_is_collection(field->nesting);
    for (size_t i = 0; i < (is_collection ? value->length : 1); i++) {
        const Value *object = is_collection ? value->items[i] : value;
        for (const Field *inner = schema->fields; is_object(object) && inner->name; inner++) {
            const Value *item = value_get(object, str_of(inner->name));
            if (item && !value_is_null(item) &&
                (!(inner->flags & FIELD_COMPUTED) || was_configured(inner, item)))
                return true;
        }
    }
    return false;
}

/* A quick test that rules out most pairs of set elements. */
static bool arguments_agree(const Schema *schema, const Value *config, const Value *prior)
{
    for (const Field *field = schema->fields; field->name; field++) {
        const Value *written = value_get(config, str_of(field->name));
        const Value *old = value_get(prior, str_of(field->name));
        if (!field_objects(field) && !value_is_null(written) &&
            !(old && value_identical(written, old)))
            return false;
    }
    return true;
}

/* A set's elements have no keys, so one pairs with a prior one that it could have led to. */
static const Value *propose_element(Arena *arena, const Schema *schema, const Value *config,
                                    const Value *prior_set, bool *is_paired)
{
    for (size_t i = 0; is_object(config) && i < prior_set->length; i++) {
        const Value *prior = prior_set->items[i];
        if (!is_paired[i] && is_object(prior) && arguments_agree(schema, config, prior) &&
            value_identical(object_propose(arena, schema, config, prior), prior)) {
            is_paired[i] = true;
            return prior;
        }
    }
    return config;
}

static const Value *propose_nested(Arena *arena, const Field *field, const Value *config,
                                   const Value *prior)
{
    const Schema *schema = field_objects(field);
    if (!value_has_items(config) || !value_has_items(prior))
        return config;
    if (!nesting_is_collection(field->nesting))
        return object_propose(arena, schema, config, prior);

    Draft draft = {.arena = arena, .original = config};
    bool *is_paired = ARENA_ARRAY(arena, bool, prior->length);
    for (size_t i = 0; i < config->length; i++) {
        const Value *item = config->items[i];
        if (field->nesting == NESTING_SET)
            item = propose_element(arena, schema, item, prior, is_paired);
        else if (field->nesting == NESTING_MAP && is_object(prior))
            item = object_propose(arena, schema, item, value_get(prior, config->keys[i]));
        else if (i < prior->length)
            item = object_propose(arena, schema, item, prior->items[i]);
        draft_set(&draft, i, item);
    }
    return draft_value(&draft);
}

const Value *object_propose(Arena *arena, const Schema *schema, const Value *config,
                            const Value *prior)
{
    if (!is_object(config) || !is_object(prior))
        return config;
    Draft draft = {.arena = arena, .original = config};
    for (const Field *field = schema->fields; field->name; field++) {
        ptrdiff_t number = item_number(config, field);
        const Value *old = value_get(prior, str_of(field->name));
        if (number < 0 || !old)
            continue;
        const Value *item = config->items[number];
        if ((field->flags & FIELD_COMPUTED) && value_is_null(item))
            item = (field->flags & FIELD_OPTIONAL) && was_configured(field, old) ? item : old;
        else if (field_objects(field))
            item = propose_nested(arena, field, item, old);
        draft_set(&draft, (size_t)number, item);
    }
    return draft_value(&draft);
}
