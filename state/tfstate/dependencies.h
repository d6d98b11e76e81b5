/* hclrun records the blocks that an object depends on directly. Terraform lists those that they
 * depend on too. */
#ifndef HCLRUN_STATE_TFSTATE_DEPENDENCIES_H
#define HCLRUN_STATE_TFSTATE_DEPENDENCIES_H

#include "base/json.h"
#include "state/snapshot.h"

/* What the objects of each block need, by the block's address. It dies with `arena`. */
GHashTable *needs_by_block(Arena *arena, const Snapshot *snapshot);

/* Writes the member `name`, if Terraform would. */
void tfstate_write_dependencies(JsonWriter *json, const char *name, GHashTable *index,
                                const Object *object);

#endif
