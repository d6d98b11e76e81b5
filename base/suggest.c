#include "base/suggest.h"

/* Longer names are not typed by hand, and comparing them would be quadratic. */
enum {
    LONGEST_NAME = 80
};

/* Edits needed, ignoring case. Swapping two neighbours counts as one edit. */
static size_t edit_distance(Str a, Str b)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            bool differ = g_ascii_tolower(a.ptr[i - 1]) != g_ascii_tolower(b.ptr[j - 1]);
            int least = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] && a.ptr[i - 2] == b.ptr[j - 1])
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a.len][b.len];
}

Suggestion suggest_for(Str wanted)
{
    size_t tolerated = MIN((wanted.len + 1) / 3, 3);
    return (Suggestion){.wanted = wanted, .distance = tolerated + 1};
}

void suggest_offer(Suggestion *suggestion, Str name)
{
    Str wanted = suggestion->wanted;
    size_t longer = MAX(wanted.len, name.len);
    if (longer > LONGEST_NAME || longer - MIN(wanted.len, name.len) >= suggestion->distance)
        return;
    size_t distance = edit_distance(wanted, name);
    if (distance < suggestion->distance && !str_equal(wanted, name)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

bool suggest_hint(const Suggestion *suggestion, Diag *diag, Span misspelt)
{
    if (suggestion->best.len == 0)
        return false;
    diag_hint(diag, "Did you mean \"%.*s\"?", STR_ARG(suggestion->best));
    if (misspelt.source)
        diag_fix(diag, misspelt, suggestion->best);
    return true;
}
