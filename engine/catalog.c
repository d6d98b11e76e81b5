#include "engine/catalog.h"

#include "providers/builtin/builtin.h"
#include "schema/objects.h"
#include "steps/ensure/types/types.h"
#include "steps/types/provisioners.h"

const Catalog engine_catalog = {
    .resources = builtin_resources,
    .data_sources = builtin_data_sources,
    .provisioners = provisioner_schemas,
    .ensures = ensure_schemas,
    .connection = &connection_schema,
};

const ResourceType *engine_recorded_type(const Config *config, const Address *address,
                                         const ProviderRecord *provider)
{
    if (!provider)
        return catalog_find(config->catalog, address->type, address->is_data);
    const Decl *decl = provider_at(config, provider->config);
    const ProviderSchema *installed = decl ? decl->provider.installed : NULL;
    return installed ? installed->find_type(
                           installed, address->is_data ? TYPES_DATA : TYPES_MANAGED, address->type)
                     : NULL;
}

const Object *engine_mark_recorded(Arena *arena, const Config *config, const Object *object)
{
    const ResourceType *type =
        object->provider ? engine_recorded_type(config, &object->address, object->provider) : NULL;
    const Value *value = type ? object_mark_sensitive(arena, &type->schema, object->value) : NULL;
    if (!value || value == object->value)
        return object;
    Object *marked = arena_copy(arena, object, sizeof *object);
    marked->value = value;
    return marked;
}

const ResourceType *engine_change_type(const Config *config, const Change *change)
{
    if (change->external)
        return NULL;
    const Decl *decl = change->after ? decl_at(config, &change->address) : NULL;
    return decl ? decl->resource->descriptor
                : engine_recorded_type(config, &change->address, change->provider);
}

void engine_bind_types(const Config *config, Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        Change *change = &plan->changes[i];
        const Change *last = i ? change - 1 : NULL;
        bool is_like_last = last && last->after && change->after && !last->external &&
                            address_compare_resources(&last->address, &change->address) == 0;
        change->type = is_like_last ? last->type : engine_change_type(config, change);
    }
}
