/* Myers's greedy algorithm ("An O(ND) Difference Algorithm and Its Variations", 1986). x counts old
 * items, y new ones, and a diagonal is x - y. */
#include "base/edits.h"

#include <glib.h>
#include <string.h>

enum {
    /* After this many edits a search keeps the path that got furthest, and starts again there. */
    ROUND_EDITS = 1024,
};

typedef struct {
    EditsEqual *equal;
    const void *context;
    Edits edits;
    ptrdiff_t x, y;         /* where this round starts */
    ptrdiff_t x_end, y_end; /* where the common suffix starts */
    ptrdiff_t *furthest;
} Search;

/* How far past `x` a path with `cost` edits gets on a diagonal, or -1 if there is no such path. */
static ptrdiff_t *furthest(const Search *search, ptrdiff_t cost, ptrdiff_t diagonal)
{
    return &search->furthest[cost * (cost + 1) / 2 + (diagonal + cost) / 2];
}

/* Where the best path stands just after its last edit, or -1. */
static ptrdiff_t last_edit(const Search *search, ptrdiff_t cost, ptrdiff_t diagonal, bool *adds)
{
    ptrdiff_t adding = diagonal < cost ? *furthest(search, cost - 1, diagonal + 1) : -1;
    ptrdiff_t removing = diagonal > -cost ? *furthest(search, cost - 1, diagonal - 1) : -1;
    if (search->y + adding - diagonal > search->y_end)
        adding = -1;
    removing = removing >= 0 && search->x + removing < search->x_end ? removing + 1 : -1;
    *adds = adding >= removing;
    return MAX(adding, removing);
}

static ptrdiff_t slide(const Search *search, ptrdiff_t along, ptrdiff_t diagonal)
{
    ptrdiff_t x = search->x + along, y = search->y + along - diagonal;
    while (x < search->x_end && y < search->y_end &&
           search->equal(search->context, (size_t)x, (size_t)y)) {
        x++;
        y++;
    }
    return x - search->x;
}

/* Flags the edits of a path, and moves to its end. */
static void follow(Search *search, ptrdiff_t cost, ptrdiff_t diagonal)
{
    ptrdiff_t x = search->x + *furthest(search, cost, diagonal);
    ptrdiff_t y = search->y + (x - search->x) - diagonal;
    for (; cost > 0; cost--) {
        bool adds;
        ptrdiff_t along = last_edit(search, cost, diagonal, &adds);
        if (adds)
            search->edits.added[search->y + along - diagonal - 1] = true;
        else
            search->edits.removed[search->x + along - 1] = true;
        diagonal += adds ? 1 : -1;
    }
    search->x = x;
    search->y = y;
}

static void run_round(Search *search)
{
    ptrdiff_t left = (search->x_end - search->x) + (search->y_end - search->y);
    *furthest(search, 0, 0) = slide(search, 0, 0);
    ptrdiff_t cost = 0, best_diagonal = 0, best = 2 * *furthest(search, 0, 0);

    while (best < left && cost < ROUND_EDITS) {
        cost++;
        best = -1;
        for (ptrdiff_t diagonal = -cost; diagonal <= cost; diagonal += 2) {
            ptrdiff_t along = last_edit(search, cost, diagonal, &(bool){0});
            along = along < 0 ? -1 : slide(search, along, diagonal);
            *furthest(search, cost, diagonal) = along;
            if (along >= 0 && 2 * along - diagonal > best) {
                best = 2 * along - diagonal;
                best_diagonal = diagonal;
            }
        }
    }
    follow(search, cost, best_diagonal);
}

Edits edits_find(Arena *arena, size_t from_count, size_t to_count, EditsEqual *equal,
                 const void *context)
{
    Edits edits = {ARENA_ARRAY(arena, bool, from_count), ARENA_ARRAY(arena, bool, to_count)};
    while (from_count && to_count && equal(context, from_count - 1, to_count - 1)) {
        from_count--;
        to_count--;
    }

    if (from_count == 0 || to_count == 0) {
        memset(from_count ? edits.removed : edits.added, true, from_count + to_count);
        return edits;
    }

    size_t rows = MIN(from_count + to_count, ROUND_EDITS) + 1;
    Search search = {equal, context, edits, 0, 0, (ptrdiff_t)from_count, (ptrdiff_t)to_count};
    search.furthest = g_new(ptrdiff_t, rows * (rows + 1) / 2);
    while (search.x < search.x_end || search.y < search.y_end)
        run_round(&search);
    g_free(search.furthest);
    return edits;
}
