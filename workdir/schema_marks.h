/* An older Terraform's state does not mark what a provider calls sensitive: it leaves that to the
 * provider's schema. */
#ifndef HCLRUN_WORKDIR_SCHEMA_MARKS_H
#define HCLRUN_WORKDIR_SCHEMA_MARKS_H

#include "schema/provider_schema.h"
#include "state/snapshot.h"

/* The installed providers. One whose schema is not cached is started only if `snapshot` may lack
 * marks. */
ProviderFinder *schema_marks_finder(Arena *arena, const Snapshot *snapshot);

/* A copy with those marks, as far as `providers` has the schemas. */
const Snapshot *schema_marks_add(Arena *arena, ProviderFinder *providers, const Snapshot *snapshot);

#endif
