/* For expressions and %{for}. */
#include "eval/run.h"

#include "eval/rewrite.h"
#include "value/print.h"

enum {
    KEY_WIDTH = 60
};

static const Value *item_key(Arena *arena, const Value *collection, size_t index)
{
    if (type_is_mapping(collection->type))
        return value_key(arena, collection, index);
    return collection->type->kind == TYPE_SET ? collection->items[index]
                                              : value_int(arena, (int64_t)index);
}

Rounds rounds_start(Run *run, const Expr *expr, const Value *collection)
{
    Rounds rounds = {run, expr, collection, run->failures, run->muted, run->secret};
    run->secret |= value_is_sensitive(collection);
    return rounds;
}

bool rounds_next(Rounds *rounds, size_t index)
{
    Run *run = rounds->run;
    const Value *collection = rounds->collection;
    if (index >= collection->length || run->stopped)
        return false;
    run->muted |= run->failures > rounds->failures;
    if (run->observer && run->observer->round)
        run->observer->round(run->observer, rounds->expr,
                             run_guard(run, item_key(run->arena, collection, index)),
                             run_guard(run, collection->items[index]));
    return true;
}

bool rounds_finish(Rounds *rounds)
{
    Run *run = rounds->run;
    run->muted = rounds->muted;
    run->secret = rounds->secret;
    return run->failures == rounds->failures && !run->stopped;
}

/* What the rounds of a loop have yielded. */
typedef struct {
    const Value **items; /* unless the loop has a key */
    Entry *entries;      /* if it has */
    size_t count;
    bool unknown; /* it is not known which rounds count, or under what key */
    bool sensitive;
} Harvest;

/* Whether the round is known to count. */
static bool passes_filter(Run *run, const Expr *condition, Harvest *harvest)
{
    if (!condition)
        return true;
    const Value *given = run_eval(run, condition);
    const Value *passes = condition_value(run, condition, given);
    harvest->sensitive |= value_is_sensitive(given);
    harvest->unknown |= !passes || !value_is_known(passes);
    return passes && value_is_known(passes) && passes->boolean;
}

static void run_round(Run *run, const Loop *loop, Harvest *harvest)
{
    if (!passes_filter(run, loop->condition, harvest))
        return;
    if (!loop->key) {
        harvest->items[harvest->count++] = run_eval(run, loop->value);
        return;
    }
    const Value *given = run_eval(run, loop->key);
    const Value *key = object_key(run, loop->key, given);
    harvest->sensitive |= value_is_sensitive(given);
    harvest->unknown |= !key;
    if (key)
        harvest->entries[harvest->count++] = (Entry){value_text(key), run_eval(run, loop->value)};
}

/* Makes the loop's names stand for unknowns. Returns how many it bound. */
static size_t bind_names(Run *run, const Loop *loop, Binding names[static 2])
{
    run_bind(run, &names[0], loop->value_name.text, run_unknown(run));
    if (loop->key_name.text.len == 0)
        return 1;
    run_bind(run, &names[1], loop->key_name.text, run_unknown(run));
    return 2;
}

static void run_rounds(Run *run, const Expr *expr, const Value *collection, Binding *names,
                       Harvest *harvest)
{
    const Loop *loop = expr->loop;
    if (loop->key)
        harvest->entries = ARENA_ARRAY(run->arena, Entry, collection->length);
    else
        harvest->items = ARENA_ARRAY(run->arena, const Value *, collection->length);

    Rounds rounds = rounds_start(run, expr, collection);
    for (size_t i = 0; rounds_next(&rounds, i); i++) {
        names[0].value = collection->items[i];
        if (loop->key_name.text.len)
            names[1].value = item_key(run->arena, collection, i);
        run_round(run, loop, harvest);
    }
    rounds_finish(&rounds);
}

static void fail_not_collection(Run *run, const Expr *expr, const Value *value)
{
    Diag *diag = run_fail(run, expr->span, expr, "Invalid collection in for",
                          "A for goes through a list, set, tuple, map or object, and this is %s.",
                          run_phrase(run, value));
    if (diag && value_is_null(value))
        diag_hint(diag, "To take null as empty, write %s == null ? [] : [for ...].",
                  expr_quote(run->arena, expr));
    else if (diag && value->type->kind == TYPE_NUMBER)
        diag_hint(diag, "To count up to it, write range(%s).", expr_quote(run->arena, expr));
}

static Harvest harvest_loop(Run *run, const Expr *expr)
{
    const Loop *loop = expr->loop;
    const Value *collection = run_eval_base(run, loop->collection);
    if (value_is_null(collection) || type_is_primitive(collection->type)) {
        fail_not_collection(run, loop->collection, collection);
        return (Harvest){.unknown = true};
    }
    if (collection->type->kind == TYPE_DYNAMIC)
        return (Harvest){.unknown = true};
    if (value_is_sensitive(collection))
        run_saw(run, collection);

    Harvest harvest = {.unknown = !value_is_known(collection),
                       .sensitive = value_is_sensitive(collection)};
    Binding names[2];
    size_t bound = bind_names(run, loop, names);
    if (value_is_known(collection) && collection->length > 0) {
        run_rounds(run, expr, collection, names, &harvest);
    } else {
        /* With no round to run, a filter that could never work is an error still. */
        Harvest trial = {0};
        size_t failures = run->failures;
        passes_filter(run, loop->condition, &trial);
        harvest.sensitive |= harvest.unknown && trial.sensitive;
        harvest.unknown |= run->failures > failures;
    }
    run_unbind(run, bound);
    return harvest;
}

static int compare_keys(const void *a, const void *b, void *unused)
{
    (void)unused;
    return str_compare(((const Entry *)a)->key, ((const Entry *)b)->key);
}

static void fail_duplicate(Run *run, const Loop *loop, Str key, bool sensitive)
{
    const Value *shown = value_mark_if(run->arena, value_string(run->arena, key), sensitive);
    Diag *diag = run_fail(run, loop->key->span, NULL, "Duplicate object key",
                          "More than one element gives the key %s.",
                          value_brief(run->arena, run_guard(run, shown), KEY_WIDTH).ptr);
    if (!diag)
        return;
    Span value = loop->value->span;
    diag_hint(diag, "To gather the values of each key in a list, write %s => %s...",
              expr_quote(run->arena, loop->key), expr_quote(run->arena, loop->value));
    diag_fix(diag, (Span){value.source, value.end, value.end}, STR("..."));
}

static const Value *group(Arena *arena, const Entry *entries, size_t count)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = entries[i].value;
    return value_tuple(arena, items, count);
}

static const Value *make_object(Run *run, const Loop *loop, Harvest *harvest)
{
    Entry *entries = harvest->entries;
    if (harvest->count > 1)
        g_qsort_with_data(entries, (int)harvest->count, sizeof *entries, compare_keys, NULL);

    size_t kept = 0;
    bool reported = false;
    for (size_t start = 0, end; start < harvest->count; start = end) {
        Entry entry = entries[start];
        for (end = start + 1; end < harvest->count && str_equal(entries[end].key, entry.key);)
            end++;
        if (loop->grouped) {
            entry.value = group(run->arena, &entries[start], end - start);
        } else if (end - start > 1 && !reported) {
            fail_duplicate(run, loop, entry.key, harvest->sensitive);
            reported = true;
        }
        entries[kept++] = entry;
    }
    return value_object(run->arena, entries, kept);
}

const Value *eval_for(Run *run, const Expr *expr)
{
    Harvest harvest = harvest_loop(run, expr);
    const Value *result = expr->loop->key ? make_object(run, expr->loop, &harvest)
                                          : value_tuple(run->arena, harvest.items, harvest.count);
    return value_mark_if(run->arena, harvest.unknown ? run_unknown(run) : result,
                         harvest.sensitive);
}

const Value *eval_template_for(Run *run, const Expr *expr)
{
    Harvest harvest = harvest_loop(run, expr);
    const Value *text = harvest.unknown
                            ? value_unknown(run->arena, &type_string)
                            : template_join(run, expr->span, harvest.items, harvest.count);
    return value_mark_if(run->arena, text, harvest.sensitive);
}
