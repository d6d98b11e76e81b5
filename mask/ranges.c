#include "mask/ranges.h"

#include <stdlib.h>

void ranges_add(Ranges *ranges, ByteRange range)
{
    if (ranges->count == ranges->capacity) {
        ranges->capacity = 2 * ranges->capacity + 4;
        ranges->items = g_renew(ByteRange, ranges->items, ranges->capacity);
    }
    ranges->items[ranges->count++] = range;
}

static int compare_starts(const void *left, const void *right)
{
    const ByteRange *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void ranges_merge(Ranges *ranges)
{
    if (ranges->count < 2)
        return;
    qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_starts);
    ByteRange *last = ranges->items;
    for (size_t i = 1; i < ranges->count; i++) {
        if (ranges->items[i].start <= last->end)
            last->end = MAX(last->end, ranges->items[i].end);
        else
            *++last = ranges->items[i];
    }
    ranges->count = (size_t)(last - ranges->items) + 1;
}

static int compare_to_offset(const void *key, const void *item)
{
    size_t offset = *(const size_t *)key;
    const ByteRange *range = item;
    return (offset >= range->end) - (offset < range->start);
}

bool ranges_cover(const Ranges *merged, ByteRange range)
{
    if (!merged || merged->count == 0)
        return false;
    const ByteRange *around =
        bsearch(&range.start, merged->items, merged->count, sizeof *around, compare_to_offset);
    return around && range.end <= around->end;
}

void ranges_clear(Ranges *ranges)
{
    g_free(ranges->items);
    *ranges = (Ranges){0};
}
