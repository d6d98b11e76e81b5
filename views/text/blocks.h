/* The body of an instance, in which a provider's schema tells nested blocks from attributes. */
#ifndef HCLRUN_VIEWS_TEXT_BLOCKS_H
#define HCLRUN_VIEWS_TEXT_BLOCKS_H

#include "schema/resource_type.h"
#include "views/text/diff.h"

/* A line for each attribute that changes, at level 1, and then the blocks that do. `type` may be
 * NULL. */
void diff_instance(DiffView *view, const ResourceType *type, const Value *before,
                   const Value *after);

/* A line for each attribute that is not null, at level 0, and then the blocks. */
void diff_recorded(DiffView *view, const ResourceType *type, const Value *object);

#endif
