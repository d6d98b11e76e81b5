/* Objects as their schema sees them, through every nested block and nested attribute. */
#ifndef HCLRUN_SCHEMA_OBJECTS_H
#define HCLRUN_SCHEMA_OBJECTS_H

#include "schema/schema.h"

/* `object` may be null or unknown in all of these, and is then returned as it is. */

const Value *object_mark_sensitive(Arena *arena, const Schema *schema, const Value *object);

/* With a null for each write-only argument. */
const Value *object_without_write_only(Arena *arena, const Schema *schema, const Value *object);

/* With a null for each attribute that cannot be set. */
const Value *object_without_results(Arena *arena, const Schema *schema, const Value *object);

/* With an unknown for each computed attribute that is null. */
const Value *object_with_unknown_results(Arena *arena, const Schema *schema, const Value *object);

/* With an empty collection for each null one of blocks, which older providers mix up. */
const Value *object_with_empty_blocks(Arena *arena, const Schema *schema, const Value *object);

/* What a provider is asked to plan: `config`, where each computed attribute that is left null has
 * its value in `prior`. Neither is marked, and `prior` is NULL for a new object. */
const Value *object_propose(Arena *arena, const Schema *schema, const Value *config,
                            const Value *prior);

/* The value of a field of which no block is written. */
const Value *field_without_blocks(Arena *arena, const Field *field);

/* What an argument is converted to. Unlike its type, that lets nested attributes be left out. */
const Type *field_constraint(Arena *arena, const Field *field);

#endif
