/* Installed providers: programs that speak Terraform's plugin protocol, version 5 or 6. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_PLUGIN_H
#define HCLRUN_PROVIDERS_PLUGIN_PLUGIN_H

#include "base/json.h"
#include "config/address.h"
#include "schema/provider_schema.h"

/* For the configuration in `folder`, which is NULL for the working folder. Nothing is read or
 * started before it is needed, and every program ends when `arena` is freed. Unless `may_start`,
 * only providers with a cached schema are found, and they check and compute nothing. */
ProviderFinder *plugins_new(Arena *arena, const char *folder, bool may_start);

/* Programs started from now on are asked to stop once `cancel_fd` is readable. */
void plugins_stop_on(ProviderFinder *finder, int cancel_fd);

/* A provider that is locked but not installed, as in a new clone, is then simply not found. */
void plugins_allow_missing(ProviderFinder *finder);

/* Whether an init has chosen any provider for the folder. */
bool plugins_any_locked(ProviderFinder *finder);

/* The type of the instance at `address` in the provider `source`. NULL, in silence, if any finder
 * cannot give it. */
const ResourceType *plugins_find_type(ProviderFinder *finder, Str source, const Address *address);

/* schema_json.c: all that a provider of such a finder offers, as one object. */
void plugin_write_schemas(JsonWriter *json, const ProviderSchema *provider);

#endif
