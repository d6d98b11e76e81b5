#include "steps/plan/host_changes.h"

/* A declaration, as one host sees it. A zeroed `decl` stands for any. */
typedef struct {
    Str endpoint;
    const Decl *decl;
    Str changer;    /* one of its instances that changes the host; or empty */
    Str upstream;   /* the same among all that it depends on */
    size_t visited; /* of its needs, in the search for that */
} HostUse;

static guint entry_hash(const void *key)
{
    const HostUse *entry = key;
    return str_hash(entry->endpoint) ^ g_direct_hash(entry->decl);
}

static gboolean entry_equal(const void *a, const void *b)
{
    const HostUse *first = a, *second = b;
    return first->decl == second->decl && str_equal(first->endpoint, second->endpoint);
}

static HostUse *find(const Steps *steps, Str endpoint, const Decl *decl)
{
    return g_hash_table_lookup(steps->host_changes, &(HostUse){.endpoint = endpoint, .decl = decl});
}

static HostUse *find_or_add(Steps *steps, Str endpoint, const Decl *decl)
{
    HostUse *entry = find(steps, endpoint, decl);
    if (entry)
        return entry;
    entry = ARENA_NEW(steps->options.arena, HostUse);
    entry->endpoint = decl ? find_or_add(steps, endpoint, NULL)->endpoint
                           : str_copy(steps->options.arena, endpoint);
    entry->decl = decl;
    g_hash_table_add(steps->host_changes, entry);
    return entry;
}

void host_changes_add(Steps *steps, Str endpoint, const Decl *decl, Str changer)
{
    if (!steps->host_changes)
        steps->host_changes = table_new(steps->options.arena, entry_hash, entry_equal);
    HostUse *entry = find_or_add(steps, endpoint, decl);
    if (!entry->changer.len)
        entry->changer = changer;
}

static bool is_settled(const HostUse *entry)
{
    return entry->upstream.len || entry->visited == entry->decl->need_count;
}

/* All that `decl` depends on is planned by now, so what is found stays true. */
static Str search(Steps *steps, Str endpoint, const Decl *decl)
{
    if (!find(steps, endpoint, NULL))
        return STR("");
    HostUse *start = find_or_add(steps, endpoint, decl);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();

    for (g_ptr_array_add(stack, start); stack->len;) {
        HostUse *entry = stack->pdata[stack->len - 1];
        if (is_settled(entry)) {
            g_ptr_array_set_size(stack, (int)stack->len - 1);
            continue;
        }
        HostUse *needed = find_or_add(steps, endpoint, entry->decl->needs[entry->visited].decl);
        if (!needed->changer.len && !is_settled(needed)) {
            g_ptr_array_add(stack, needed);
            continue;
        }
        entry->upstream = needed->changer.len ? needed->changer : needed->upstream;
        entry->visited++;
    }
    return start->upstream;
}

/* A host that is not known yet may turn out to be this one. */
Str host_changes_upstream(Steps *steps, Str endpoint, const Decl *decl)
{
    if (!steps->host_changes)
        return STR("");
    Str changer = search(steps, endpoint, decl);
    return changer.len ? changer : search(steps, STR(""), decl);
}
