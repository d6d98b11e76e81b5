#include "engine/host_limit.h"

#include "base/suggest.h"

#include <fnmatch.h>
#include <inttypes.h>

typedef struct {
    Str glob;
    bool refuses;
    bool has_matched;
} Pattern;

struct HostLimit {
    Arena *arena;
    Pattern *patterns;
    size_t pattern_count;
    bool only_refuses;
    GHashTable *names; /* the keys that were tried, to suggest one; a host may be a secret */
};

HostLimit *host_limit_parse(Arena *arena, Str text, Diags *diags)
{
    HostLimit *limit = ARENA_NEW(arena, HostLimit);
    *limit = (HostLimit){.arena = arena, .only_refuses = true, .names = str_table_new(arena)};
    bool is_valid = true;
    for (Str item; str_next(&text, ',', &item);) {
        item = str_trim(item);
        bool refuses = str_starts_with(item, STR("!"));
        Pattern pattern = {.glob = str_copy(arena, str_trim(str_from(item, refuses))),
                           .refuses = refuses};
        if (pattern.glob.len)
            ARENA_APPEND(arena, limit->patterns, limit->pattern_count, pattern);
        is_valid &= pattern.glob.len || !refuses;
        limit->only_refuses &= refuses || !pattern.glob.len;
    }
    /* An unset shell variable must not widen a run to every host. */
    if (is_valid && limit->pattern_count)
        return limit;
    diag_hint(diag_error(diags, NO_SPAN, "-limit has an empty pattern"),
              "Give keys or hosts, as in -limit 'web*,!web1'.");
    return NULL;
}

bool host_limit_only_refuses(const HostLimit *limit)
{
    return limit->only_refuses;
}

/* An IPv6 address in brackets is no set of characters, so equal text matches too. */
static void try_name(HostLimit *limit, const char *name, bool may_match, LimitVerdict *verdict)
{
    for (size_t i = 0; i < limit->pattern_count; i++) {
        Pattern *pattern = &limit->patterns[i];
        if ((!pattern->refuses && !may_match) ||
            (!str_is(pattern->glob, name) && fnmatch(pattern->glob.ptr, name, 0) != 0))
            continue;
        pattern->has_matched = true;
        *verdict = MAX(*verdict, pattern->refuses ? LIMIT_REFUSES : LIMIT_MATCHES);
    }
}

static void try_key(HostLimit *limit, InstanceKey key, LimitVerdict *verdict)
{
    if (key.kind == KEY_NONE)
        return;
    g_autofree char *name = key.kind == KEY_INDEX ? g_strdup_printf("%" PRId64, key.index)
                                                  : g_strndup(key.name.ptr, key.name.len);
    try_name(limit, name, true, verdict);
    if (key.kind == KEY_NAME && !g_hash_table_contains(limit->names, &key.name)) {
        Str kept = str_copy(limit->arena, key.name);
        g_hash_table_add(limit->names, arena_copy(limit->arena, &kept, sizeof kept));
    }
}

LimitVerdict host_limit_judge(HostLimit *limit, const Address *address, const HostNames *hosts)
{
    LimitVerdict verdict = LIMIT_SILENT;
    for (uint32_t i = 0; i < address->depth; i++)
        try_key(limit, address->modules[i].key, &verdict);
    try_key(limit, address->key, &verdict);
    /* To name a load balancer must not take in each instance that has one step on it. */
    for (size_t i = 0; i < hosts->count; i++)
        try_name(limit, hosts->items[i].name, hosts->items[i].is_own, &verdict);
    return verdict;
}

static void suggest_key(const HostLimit *limit, const Pattern *pattern, Diag *diag)
{
    Suggestion suggestion = suggest_for(pattern->glob);
    GList *names = g_list_sort(g_hash_table_get_keys(limit->names), str_order);
    for (const GList *name = names; name; name = name->next)
        suggest_offer(&suggestion, *(const Str *)name->data);
    g_list_free(names);
    suggest_hint(&suggestion, diag, NO_SPAN);
}

bool host_limit_check(const HostLimit *limit, Diags *diags)
{
    size_t errors = diags->error_count;
    for (size_t i = 0; i < limit->pattern_count; i++) {
        const Pattern *pattern = &limit->patterns[i];
        if (pattern->has_matched)
            continue;
        Diag *diag = (pattern->refuses ? diag_warning : diag_error)(
            diags, NO_SPAN, "-limit: \"%s%s\" matches nothing", pattern->refuses ? "!" : "",
            pattern->glob.ptr);
        diag_detail(diag, "A pattern must match the whole of an instance's key, of the key of a "
                          "module around it, or of its connection's host.");
        suggest_key(limit, pattern, diag);
    }
    return diags->error_count == errors;
}
