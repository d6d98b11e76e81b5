/* Computing once what does not change between the instances of a block, or the rounds of a loop.
 * Without this, element(keys(var.hosts), count.index) is quadratic.
 *
 * Nothing is analysed beforehand. A part is evaluated, and if it turns out to have read nothing
 * that varies, it would go the same way next time. */
#include "eval/run.h"

#include "value/limits.h"

struct EvalCache {
    Arena *arena;
    GHashTable *table; /* from Expr to Cached; made on first use */
};

typedef struct {
    const Value *value;
    Reads reads;
} Cached;

static void release_cache(void *data)
{
    EvalCache *cache = data;
    if (cache->table)
        g_hash_table_unref(cache->table);
}

EvalCache *eval_cache_new(Arena *arena)
{
    EvalCache *cache = ARENA_NEW(arena, EvalCache);
    cache->arena = arena;
    arena_defer(arena, release_cache, cache);
    return cache;
}

void run_varies(Run *run, Variation variation)
{
    run->reads.variation = MAX(run->reads.variation, variation);
}

static void add_reads(Run *run, Reads reads)
{
    run_varies(run, reads.variation);
    run->reads.outermost = MIN(run->reads.outermost, reads.outermost);
    run->reads.sensitive |= reads.sensitive;
}

static const Cached *recall(const Run *run, const Expr *expr)
{
    const Cached *cached = run->loop_cache ? g_hash_table_lookup(run->loop_cache, expr) : NULL;
    const EvalCache *shared = run->ev->cache;
    if (cached || !shared || !shared->table)
        return cached;
    cached = g_hash_table_lookup(shared->table, expr);
    /* Whoever masks secrets must be shown them by each evaluation. */
    const Host *host = run->ev->host;
    return cached && cached->reads.sensitive && host && host->saw_sensitive ? NULL : cached;
}

static const Value *store(Run *run, GHashTable **table, Arena *arena, const Expr *expr,
                          const Value *value)
{
    Cached *cached = ARENA_NEW(arena, Cached);
    *cached = (Cached){value_keep(arena, run->arena, value), run->reads};
    cached->reads.outermost = SIZE_MAX;
    if (!*table)
        *table = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(*table, (void *)expr, cached);
    return cached->value;
}

static const Value *remember(Run *run, const Expr *expr, const Value *value)
{
    EvalCache *shared = run->ev->cache;
    if (shared && run->reads.variation == VARIES_NEVER &&
        !(shared->table && g_hash_table_contains(shared->table, expr)))
        return store(run, &shared->table, shared->arena, expr, value);
    if (run->depth > 0 && run->reads.variation != VARIES_ALWAYS)
        return store(run, &run->loop_cache, run->arena, expr, value);
    return value;
}

const Value *run_cached(Run *run, const Expr *expr, Evaluation *evaluate)
{
    if (run->ev->observer || (!run->ev->cache && run->depth == 0))
        return evaluate(run, expr);
    const Cached *cached = recall(run, expr);
    if (cached) {
        add_reads(run, cached->reads);
        return cached->value;
    }

    Reads outer = run->reads;
    size_t failures = run->failures;
    run->reads = (Reads){.outermost = SIZE_MAX};
    const Value *value = evaluate(run, expr);
    if (run->reads.outermost > run->depth && run->failures == failures && !run->broken &&
        !limit_value(value))
        value = remember(run, expr, value);
    add_reads(run, outer);
    return value;
}
