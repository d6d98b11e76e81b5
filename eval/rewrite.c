#include "eval/rewrite.h"

#include "base/unicode.h"
#include "eval/reference.h"

enum {
    MAX_QUOTED = 100
};

const char *expr_quote(Arena *arena, const Expr *expr)
{
    return text_quote(arena, span_text(expr->span));
}

bool expr_is_within_splat(const Expr *expr)
{
    while (expr_base(expr))
        expr = expr_base(expr);
    return expr->kind == EXPR_SPLAT_ITEM;
}

const char *text_quote(Arena *arena, Str source)
{
    GString *out = g_string_new(NULL);
    Str rest = source;
    for (Str line; out->len <= MAX_QUOTED && str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        g_string_append(out, out->len && line.len ? " " : "");
        str_append(out, str_slice(line, 0, MIN(line.len, MAX_QUOTED + 1)));
    }
    if (out->len > MAX_QUOTED) {
        g_string_truncate(out, unicode_valid_length((Str){out->str, MAX_QUOTED}));
        g_string_append(out, "...");
    }
    return str_take(arena, out).ptr;
}

typedef struct {
    Str name;
    bool used;
} Search;

static void find_name(void *context, const Reference *reference)
{
    Search *search = context;
    search->used |= str_equal(reference->root.text, search->name);
}

Str rewrite_item_name(const Expr *collection, const Expr *around)
{
    Str candidates[] = {STR(""), STR("item"), STR("element"), STR("each_one")};
    Reference reference;
    if (reference_of(collection, NULL, &reference) && reference.kind != REFERENCE_VARIABLE &&
        reference.kind != REFERENCE_LOCAL && reference.kind != REFERENCE_EACH)
        candidates[0] = reference.name;

    Search search = {.used = true};
    for (size_t i = 0; search.used && i < G_N_ELEMENTS(candidates); i++) {
        search = (Search){candidates[i], candidates[i].len == 0};
        references_walk(around, NULL, find_name, &search);
    }
    return search.name;
}

static Str between(const Expr *expr, uint32_t start, uint32_t end)
{
    return span_text((Span){expr->span.source, start, MAX(start, end)});
}

Str rewrite_as_for(Arena *arena, const Expr *around, const Expr *sequence)
{
    bool splat = sequence->kind == EXPR_SPLAT;
    const Expr *collection = splat ? sequence->splat.source : sequence;
    Str steps =
        splat ? between(sequence, sequence->splat.item->span.end, sequence->span.end) : STR("");
    Str name = rewrite_item_name(collection, around);
    Str before = between(around, around->span.start, sequence->span.start);
    Str after = between(around, sequence->span.end, around->span.end);
    return str_printf(arena, "[for %.*s in %.*s : %.*s%.*s%.*s%.*s]", STR_ARG(name),
                      STR_ARG(span_text(collection->span)), STR_ARG(before), STR_ARG(name),
                      STR_ARG(steps), STR_ARG(after));
}
