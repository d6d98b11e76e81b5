/* Text for quick fixes to add: a variable's declaration, and the arguments that a block lacks. */
#ifndef HCLRUN_EDITOR_LSP_SKELETON_H
#define HCLRUN_EDITOR_LSP_SKELETON_H

#include "config/config.h"
#include "config/layout.h"

/* `text` takes the place of `span`, and has the line endings of that file. */
typedef struct {
    Span span;
    Str text;
} Insertion;

/* `at` is the start of a line, or the end of its file. `type` may be NULL. */
Insertion skeleton_of_variable(Arena *arena, Span at, Str name, const Type *type);

/* Its text is empty if nothing is missing. `called` is a module block's module, or NULL. */
Insertion skeleton_of_required(Arena *arena, const Block *block, const Layout *layout,
                               const Module *called);

/* The start of its first line, or of the comment lines just above that. */
uint32_t block_start_with_comments(const Block *block);

/* A moved block, after `block`. In JSON it goes before the key that the block's type stands under,
 * since a key may repeat. */
Insertion skeleton_of_move(Arena *arena, const Block *block, Str from, Str to);

#endif
