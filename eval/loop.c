/* For expressions and %{for}. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/print.h"

#include <assert.h>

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

Rounds rounds_start(Pass *pass, const Expr *expr, const Value *collection)
{
    Rounds rounds = {pass, expr, collection, pass->failures, pass->muted, pass->secret};
    pass->secret |= value_is_sensitive(collection);
    return rounds;
}

bool rounds_next(Rounds *rounds, size_t index)
{
    Pass *pass = rounds->pass;
    const Value *collection = rounds->collection;
    if (index >= collection->length || pass->stopped || !pass_has_time(pass, rounds->expr))
        return false;
    pass->muted |= pass->failures > rounds->failures;
    if (pass->observer && pass->observer->round)
        pass->observer->round(pass->observer, rounds->expr,
                              pass_guard(pass, item_key(pass->arena, collection, index)),
                              pass_guard(pass, collection->items[index]));
    return true;
}

bool rounds_finish(Rounds *rounds)
{
    Pass *pass = rounds->pass;
    pass->muted = rounds->muted;
    pass->secret = rounds->secret;
    return pass->failures == rounds->failures && !pass->stopped;
}

/* What the rounds of a loop have yielded. */
typedef struct {
    const Value **items; /* unless the loop has a key */
    Entry *entries;      /* if it has */
    size_t count;
    bool unknown; /* it is not known which rounds count, or under what key */
    Marks marks;
} Harvest;

/* Whether the round is known to count. */
static bool passes_filter(Pass *pass, const Expr *condition, Harvest *harvest)
{
    if (!condition)
        return true;
    const Value *given = pass_eval(pass, condition);
    const Value *passes = condition_value(pass, condition, given);
    harvest->marks |= value_marks(given);
    harvest->unknown |= !passes || !value_is_known(passes);
    return passes && value_is_known(passes) && passes->boolean;
}

static void play_round(Pass *pass, const Loop *loop, Harvest *harvest)
{
    if (!passes_filter(pass, loop->condition, harvest))
        return;
    if (!loop->key) {
        harvest->items[harvest->count++] = pass_eval(pass, loop->value);
        return;
    }
    const Value *given = pass_eval(pass, loop->key);
    const Value *key = object_key(pass, loop->key, given);
    harvest->marks |= value_marks(given);
    harvest->unknown |= !key;
    if (key)
        harvest->entries[harvest->count++] = (Entry){value_text(key), pass_eval(pass, loop->value)};
}

/* Makes the loop's names stand for unknowns. Returns how many it bound. */
static size_t bind_names(Pass *pass, const Loop *loop, Binding names[static 2])
{
    pass_bind(pass, &names[0], loop->value_name.text, pass_unknown(pass));
    if (loop->key_name.text.len == 0)
        return 1;
    pass_bind(pass, &names[1], loop->key_name.text, pass_unknown(pass));
    return 2;
}

static void play_rounds(Pass *pass, const Expr *expr, const Value *collection, Binding *names,
                        Harvest *harvest)
{
    const Loop *loop = expr->loop;
    if (loop->key)
        harvest->entries = ARENA_ARRAY(pass->arena, Entry, collection->length);
    else
        harvest->items = ARENA_ARRAY(pass->arena, const Value *, collection->length);

    Rounds rounds = rounds_start(pass, expr, collection);
    for (size_t i = 0; rounds_next(&rounds, i); i++) {
        names[0].value = collection->items[i];
        if (loop->key_name.text.len)
            names[1].value = item_key(pass->arena, collection, i);
        play_round(pass, loop, harvest);
    }
    rounds_finish(&rounds);
}

static void fail_not_collection(Pass *pass, const Expr *expr, const Value *value)
{
    Diag *diag = pass_fail(pass, expr->span, expr, "Invalid collection in for",
                           "A for goes through a list, set, tuple, map or object, and this is %s.",
                           pass_phrase(pass, value));
    if (diag && value_is_null(value))
        diag_hint(diag, "To take null as empty, write %s == null ? [] : [for ...].",
                  expr_quote(pass->arena, expr));
    else if (diag && value->type->kind == TYPE_NUMBER)
        diag_hint(diag, "To count up to it, write range(%s).", expr_quote(pass->arena, expr));
}

static Harvest harvest_loop(Pass *pass, const Expr *expr)
{
    const Loop *loop = expr->loop;
    const Value *collection = pass_eval_base(pass, loop->collection);
    if (value_is_null(collection) || type_is_primitive(collection->type)) {
        fail_not_collection(pass, loop->collection, collection);
        return (Harvest){.unknown = true};
    }
    if (collection->type->kind == TYPE_DYNAMIC)
        return (Harvest){.unknown = true};
    if (value_is_sensitive(collection))
        pass_saw(pass, collection);

    Harvest harvest = {.unknown = !value_is_known(collection), .marks = value_marks(collection)};
    Binding names[2];
    size_t bound = bind_names(pass, loop, names);
    if (value_is_known(collection) && collection->length > 0) {
        play_rounds(pass, expr, collection, names, &harvest);
    } else {
        /* With no round to run, a filter that could never work is an error still. */
        Harvest trial = {0};
        size_t failures = pass->failures;
        passes_filter(pass, loop->condition, &trial);
        harvest.marks |= harvest.unknown ? trial.marks : 0;
        harvest.unknown |= pass->failures > failures;
    }
    pass_unbind(pass, bound);
    return harvest;
}

static void fail_duplicate(Pass *pass, const Loop *loop, Str key, Marks marks)
{
    const Value *shown = value_add_marks(pass->arena, value_string(pass->arena, key), marks);
    Diag *diag = pass_fail(pass, loop->key->span, NULL, "Duplicate object key",
                           "More than one element gives the key %s.",
                           value_brief(pass->arena, pass_guard(pass, shown), KEY_WIDTH).ptr);
    if (!diag)
        return;
    Span value = loop->value->span;
    diag_hint(diag, "To gather the values of each key in a list, write %s => %s...",
              expr_quote(pass->arena, loop->key), expr_quote(pass->arena, loop->value));
    diag_fix(diag, (Span){value.source, value.end, value.end}, STR("..."));
}

static const Value *group(Arena *arena, const Entry *entries, size_t count)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = entries[i].value;
    return value_tuple(arena, items, count);
}

static const Value *make_object(Pass *pass, const Loop *loop, Harvest *harvest)
{
    Entry *entries = harvest->entries;
    assert(entries || harvest->count == 0);
    entries_sort(entries, harvest->count);

    size_t kept = 0;
    bool reported = false;
    for (size_t start = 0, end; start < harvest->count; start = end) {
        Entry entry = entries[start];
        for (end = start + 1; end < harvest->count && str_equal(entries[end].key, entry.key);)
            end++;
        if (loop->grouped) {
            entry.value = group(pass->arena, &entries[start], end - start);
        } else if (end - start > 1 && !reported) {
            fail_duplicate(pass, loop, entry.key, harvest->marks);
            reported = true;
        }
        entries[kept++] = entry;
    }
    return value_object(pass->arena, entries, kept);
}

const Value *eval_for(Pass *pass, const Expr *expr)
{
    Harvest harvest = harvest_loop(pass, expr);
    const Value *result = expr->loop->key ? make_object(pass, expr->loop, &harvest)
                                          : value_tuple(pass->arena, harvest.items, harvest.count);
    return value_add_marks(pass->arena, harvest.unknown ? pass_unknown(pass) : result,
                           harvest.marks);
}

const Value *eval_template_for(Pass *pass, const Expr *expr)
{
    Harvest harvest = harvest_loop(pass, expr);
    const Value *text = harvest.unknown
                            ? value_unknown(pass->arena, &type_string)
                            : template_join(pass, expr->span, harvest.items, harvest.count);
    return value_add_marks(pass->arena, text, harvest.marks);
}
