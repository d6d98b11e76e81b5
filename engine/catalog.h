/* The block types that the engine implements, for config_load. */
#ifndef HCLRUN_ENGINE_CATALOG_H
#define HCLRUN_ENGINE_CATALOG_H

#include "config/address.h"
#include "plan/plan.h"
#include "schema/catalog.h"

extern const Catalog engine_catalog;

/* The type of the instance at `address`, for where no configuration is loaded; or NULL. */
static inline const ResourceType *engine_type_at(const Address *address)
{
    return catalog_find(&engine_catalog, address->type, address->is_data);
}

/* The type of a recorded object. `provider` is its record of that, or NULL if the type is built in.
 * NULL if `config` has no provider for it. */
const ResourceType *engine_recorded_type(const Config *config, const Address *address,
                                         const ProviderRecord *provider);

/* `object`, or a copy with all marked that its provider calls sensitive. A state that an older
 * Terraform wrote leaves that to the schema. */
const Object *engine_mark_recorded(Arena *arena, const Config *config, const Object *object);

/* What Change.type is to be. */
const ResourceType *engine_change_type(const Config *config, const Change *change);

/* Sets that for each change. */
void engine_bind_types(const Config *config, Plan *plan);

#endif
