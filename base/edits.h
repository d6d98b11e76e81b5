/* How one sequence becomes another, as for a line diff. */
#ifndef HCLRUN_BASE_EDITS_H
#define HCLRUN_BASE_EDITS_H

#include "base/arena.h"

/* Whether item `from` of the old sequence equals item `to` of the new one. */
typedef bool EditsEqual(const void *context, size_t from, size_t to);

/* One flag for each item. Those that are not flagged are common to both, in the same order. */
typedef struct {
    bool *removed;
    bool *added;
} Edits;

/* The fewest edits, as long as those are few. Otherwise it settles for more, so that time stays
 * linear in the lengths. */
Edits edits_find(Arena *arena, size_t from_count, size_t to_count, EditsEqual *equal,
                 const void *context);

#endif
