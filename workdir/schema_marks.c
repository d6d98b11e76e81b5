#include "workdir/schema_marks.h"

#include "providers/plugin/plugin.h"
#include "schema/objects.h"
#include "state/tfstate/tfstate.h"

ProviderFinder *schema_marks_finder(Arena *arena, const Snapshot *snapshot)
{
    bool may_lack_marks = snapshot->may_lack_marks;
    for (size_t i = 0; i < snapshot->object_count; i++)
        may_lack_marks |= object_is_as_adopted(snapshot->objects[i]);
    return plugins_new(arena, NULL, may_lack_marks);
}

/* An external object has no record of its provider, so each that the state names is tried. */
static const ResourceType *type_of(ProviderFinder *providers, const Snapshot *snapshot,
                                   const Object *object)
{
    if (object->provider)
        return plugins_find_type(providers, tfstate_provider_source(object->provider->config),
                                 &object->address);
    const ResourceType *type = NULL;
    for (size_t i = 0; object->external && !type && i < snapshot->external_source_count; i++)
        type = plugins_find_type(providers, snapshot->external_sources[i], &object->address);
    return type;
}

/* The schema cannot vouch for an attribute that only an earlier version had. */
static const Value *mark_dropped(Arena *arena, const Schema *schema, const Value *object)
{
    for (size_t i = 0; i < object->length; i++) {
        const Value *item = object->items[i];
        if (value_is_present(item) && !schema_field(schema, object->keys[i]))
            object = value_with(arena, object, object->keys[i], value_mark_if(arena, item, true));
    }
    return object;
}

const Snapshot *schema_marks_add(Arena *arena, ProviderFinder *providers, const Snapshot *snapshot)
{
    Snapshot *marked = arena_copy(arena, snapshot, sizeof *snapshot);
    marked->objects = ARENA_ARRAY(arena, const Object *, snapshot->object_count);
    const ResourceType *type = NULL;
    for (size_t i = 0; i < snapshot->object_count; i++) {
        Object object = *snapshot->objects[i];
        if (i == 0 ||
            address_compare_resources(&snapshot->objects[i - 1]->address, &object.address))
            type = type_of(providers, snapshot, &object);
        if (type)
            object.value = object_mark_sensitive(arena, &type->schema, object.value);
        if (type && object_is_as_adopted(&object))
            object.value = mark_dropped(arena, &type->schema, object.value);
        marked->objects[i] = arena_copy(arena, &object, sizeof object);
    }
    return marked;
}
