/* hclrun records the blocks that an object depends on directly. Terraform lists those that they
 * depend on too. */
#ifndef HCLRUN_STATE_TFSTATE_DEPENDENCIES_H
#define HCLRUN_STATE_TFSTATE_DEPENDENCIES_H

#include "state/snapshot.h"

/* What the objects of each block need, by the block's address. It dies with `arena`. */
GHashTable *needs_by_block(Arena *arena, const Snapshot *snapshot);

/* All that `object` depends on, sorted. Free it with g_array_unref. */
GArray *all_dependencies(GHashTable *index, const Object *object);

#endif
