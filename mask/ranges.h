/* Places in a text, such as those where secrets were found. */
#ifndef HCLRUN_MASK_RANGES_H
#define HCLRUN_MASK_RANGES_H

#include "base/str.h"

typedef struct {
    size_t start, end;
} ByteRange;

/* Starts zeroed, and allocates nothing while it is empty. */
typedef struct {
    ByteRange *items;
    size_t count, capacity;
} Ranges;

void ranges_add(Ranges *ranges, ByteRange range);

/* Sorts them, and joins those that overlap or touch. */
void ranges_merge(Ranges *ranges);

/* Whether `range` lies within one of `merged`, which may be NULL. */
bool ranges_cover(const Ranges *merged, ByteRange range);

void ranges_clear(Ranges *ranges);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranges, ranges_clear)

#endif
