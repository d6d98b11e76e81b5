#include "state/run_log.h"

#include "state/internal.h"

void run_log_put(State *state, RunLogEntry entry)
{
    g_tree_replace(state->log_rows, g_strdup_printf(LOG_KEY_PREFIX "%.*s", STR_ARG(entry.key)),
                   g_strdup_printf("%.*s", STR_ARG(entry.body)));
}

typedef struct {
    Arena *arena;
    RunLogEntry *entries;
    size_t count;
} Collector;

static bool collect(void *context, Row row)
{
    Collector *found = context;
    RunLogEntry entry = {str_copy(found->arena, str_from(row.key, strlen(LOG_KEY_PREFIX))),
                         str_copy(found->arena, row.body)};
    ARENA_APPEND(found->arena, found->entries, found->count, entry);
    return true;
}

bool run_log_read(State *state, Arena *arena, Str prefix, RunLogEntry **entries, size_t *count,
                  Diags *diags)
{
    Str first = str_printf(arena, LOG_KEY_PREFIX "%.*s", STR_ARG(prefix));
    Str end = str_printf(arena, "%s\xff", first.ptr); /* no byte of UTF-8 is as high */
    Collector found = {.arena = arena};
    bool ok = state->store->read_range(state->store, first, end, collect, &found, diags);
    *entries = found.entries;
    *count = found.count;
    return ok;
}
