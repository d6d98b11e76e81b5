/* Computing once what does not change between the instances of a block, or the rounds of a loop.
 * Without this, element(keys(var.hosts), count.index) is quadratic.
 *
 * Nothing is analysed beforehand. A part is evaluated, and if it turns out to have read nothing
 * that varies, it would go the same way next time. */
#include "eval/pass.h"

#include "value/limits.h"

struct EvalCache {
    Arena *arena;
    Memo memo;
    Span refused; /* where a limit was last passed */
    const char *limit;
};

typedef struct {
    const Value *value;
    Reads reads;
} Cached;

static void release_cache(void *data)
{
    EvalCache *cache = data;
    if (cache->memo.table)
        g_hash_table_unref(cache->memo.table);
}

EvalCache *eval_cache_new(Arena *arena)
{
    EvalCache *cache = ARENA_NEW(arena, EvalCache);
    cache->arena = arena;
    arena_defer(arena, release_cache, cache);
    return cache;
}

void cache_refusal(EvalCache *cache, Span span, const char *limit)
{
    cache->refused = span;
    if (limit != cache->limit)
        cache->limit = str_copy(cache->arena, str_of(limit)).ptr;
}

void pass_repeat_refusal(Pass *pass, const Expr *expr)
{
    const EvalCache *cache = pass->ev->cache;
    Span span = cache->refused;
    if (cache->limit && span.source == expr->span.source && span.start >= expr->span.start &&
        span.end <= expr->span.end)
        pass_stop(pass, span, cache->limit);
}

void pass_varies(Pass *pass, Variation variation)
{
    pass->reads.variation = MAX(pass->reads.variation, variation);
}

static void add_reads(Pass *pass, Reads reads)
{
    pass_varies(pass, reads.variation);
    pass->reads.outermost = MIN(pass->reads.outermost, reads.outermost);
}

static uint64_t filter_bit(const Expr *expr)
{
    return (uint64_t)1 << ((uintptr_t)expr / sizeof(void *) % 64);
}

static const Cached *memo_find(const Memo *memo, const Expr *expr)
{
    return memo->filter & filter_bit(expr) ? g_hash_table_lookup(memo->table, expr) : NULL;
}

static const Cached *recall(const Pass *pass, const Expr *expr)
{
    const Cached *cached = memo_find(&pass->loop_cache, expr);
    return cached || !pass->ev->cache ? cached : memo_find(&pass->ev->cache->memo, expr);
}

static const Value *store(Pass *pass, Memo *memo, Arena *arena, const Expr *expr,
                          const Value *value)
{
    Cached *cached = ARENA_NEW(arena, Cached);
    *cached = (Cached){value_keep(arena, pass->arena, value), pass->reads};
    cached->reads.outermost = SIZE_MAX;
    if (!memo->table)
        memo->table = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(memo->table, (void *)expr, cached);
    memo->filter |= filter_bit(expr);
    return cached->value;
}

G_GNUC_NO_INLINE static const Value *remember(Pass *pass, const Expr *expr, const Value *value)
{
    EvalCache *shared = pass->ev->cache;
    if (shared && pass->reads.variation == VARIES_NEVER)
        return store(pass, &shared->memo, shared->arena, expr, value);
    if (pass->depth > 0 && pass->reads.variation != VARIES_ALWAYS)
        return store(pass, &pass->loop_cache, pass->arena, expr, value);
    return value;
}

const Value *pass_cached(Pass *pass, const Expr *expr, Evaluation *evaluate)
{
    const Observer *observer = pass->ev->observer;
    if ((observer && !observer->skips_repeats) || (!pass->ev->cache && pass->depth == 0))
        return evaluate(pass, expr);
    const Cached *cached = recall(pass, expr);
    if (cached) {
        add_reads(pass, cached->reads);
        return cached->value;
    }

    Reads outer = pass->reads;
    size_t failures = pass->failures;
    pass->reads = (Reads){.outermost = SIZE_MAX};
    const Value *value = evaluate(pass, expr);
    if (pass->reads.outermost > pass->depth && pass->failures == failures && !pass->broken &&
        !limit_value(value))
        value = remember(pass, expr, value);
    add_reads(pass, outer);
    return value;
}
