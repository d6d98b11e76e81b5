/* Shared by the files that write the documents of show.h. */
#ifndef HCLRUN_VIEWS_JSON_INTERNAL_H
#define HCLRUN_VIEWS_JSON_INTERNAL_H

#include "views/json/show.h"

/* Each writes one member. A NULL value is null, and empty text is left out. */
void show_value(JsonWriter *json, const char *name, const Value *value);
void show_text(JsonWriter *json, const char *name, Str text);
void show_raw(JsonWriter *json, const char *name, Str text); /* which is JSON */
void show_snapshot(JsonWriter *json, Arena *arena, const char *name, const Snapshot *snapshot);

/* An array of its steps, with no name. */
void show_path(JsonWriter *json, const AttributePath *path);

/* A value's shape, with true wherever it has `flag`; false for a NULL value. */
void show_mask(JsonWriter *json, const char *name, const Value *value, unsigned flag);

/* The same for what is sensitive in the instance at `address`, by its marks or by its type.
 * `provider` is as in Object. */
void show_sensitive(JsonWriter *json, Arena *arena, const char *name, const Address *address,
                    const ProviderRecord *provider, const Value *value);

/* The members that name an instance. */
void show_identity(JsonWriter *json, Arena *arena, const Address *address,
                   const ProviderRecord *provider);

/* Each writes the member of a plan that it is named for. The last leaves an empty one out. */
void show_configuration(JsonWriter *json, Arena *arena, const Config *config);
void show_checks(JsonWriter *json, Arena *arena, const Plan *plan, const Config *config);

#endif
