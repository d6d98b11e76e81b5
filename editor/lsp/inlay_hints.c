/* Inlay hints: the values that are known without a run, after the expressions that give them. */
#include "editor/lsp/expected.h"

#include "parser/calls.h"
#include "value/print.h"

enum {
    HINT_WIDTH = 40
};

typedef struct {
    Observer base;
    Request *request;
    Span range;
    GHashTable *values; /* by expression; &value_error for one that is evaluated several times */
} Hinter;

static void note_value(Observer *observer, const Expr *expr, const Value *result)
{
    GHashTable *values = ((Hinter *)observer)->values;
    const Value *earlier = g_hash_table_lookup(values, expr);
    bool varies =
        earlier && !(value_identical(earlier, result) && value_same_marks(earlier, result));
    g_hash_table_insert(values, (Expr *)expr, (Value *)(varies ? &value_error : result));
}

static void hint_write(const Hinter *hinter, Span span, const Value *value)
{
    Request *request = hinter->request;
    if (span.end < hinter->range.start || span.end > hinter->range.end)
        return;
    json_open(request->json, '{');
    position_write(request->json, "position", span.source, span.end);
    json_field(
        request->json, "label",
        str_printf(request->arena, "= %s", value_brief(request->arena, value, HINT_WIDTH).ptr));
    json_field_bool(request->json, "paddingLeft", true);
    json_close(request->json, '}');
}

/* What is written out shows its value itself, and a value is no help after many lines. */
static bool takes_hint(const Expr *expr)
{
    ExprKind kind = expr->kind;
    return kind != EXPR_TUPLE && kind != EXPR_OBJECT && kind != EXPR_INTERPOLATION &&
           kind != EXPR_TEMPLATE_IF && kind != EXPR_TEMPLATE_FOR && kind != EXPR_SPLAT_ITEM &&
           !(kind == EXPR_UNARY && expr->unary.operand->kind == EXPR_LITERAL) &&
           (kind != EXPR_TEMPLATE || str_starts_with(span_text(expr->span), STR("\"")));
}

/* Only the outermost expression that has a value gets one. */
static void hint_expr(void *context, const Expr *expr)
{
    Hinter *hinter = context;
    const Value *value = g_hash_table_lookup(hinter->values, expr);
    if (expr->kind == EXPR_LITERAL || expr_calls(expr, "sensitive") ||
        (value && value_is_sensitive(value) && takes_hint(expr)))
        return;
    if (value && takes_hint(expr) && value_is_wholly_known(value) && !value_has_sensitive(value))
        hint_write(hinter, expr->span, value);
    else if (expr->kind == EXPR_INDEX)
        hint_expr(hinter, expr->index.key);
    else if (!expr_base(expr))
        expr_each_child(expr, hint_expr, hinter);
}

static void hint_cursor(Hinter *hinter, const Cursor *cursor)
{
    if (cursor->depth == 0 || cursor_in_secret(cursor))
        return;
    g_hash_table_remove_all(hinter->values);
    cursor_observe(cursor, &hinter->base);
    hint_expr(hinter, cursor->path[0]);
}

static bool overlaps(Span a, Span b)
{
    return a.start <= b.end && b.start <= a.end;
}

static void hint_body(Hinter *hinter, const Body *file, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Expr *value = body->attributes[i].value;
        if (value->kind == EXPR_LITERAL || value->kind == EXPR_ERROR ||
            !overlaps(value->span, hinter->range))
            continue;
        Cursor cursor = cursor_in(hinter->request, file, value->span.start);
        if (cursor.attribute && !cursor_in_constant(&cursor))
            hint_cursor(hinter, &cursor);
    }
    for (size_t i = 0; i < body->block_count; i++) {
        if (overlaps(body->blocks[i].span, hinter->range))
            hint_body(hinter, file, &body->blocks[i].body);
    }
}

void answer_inlay_hint(Request *request)
{
    Hinter hinter = {.base.leave = note_value,
                     .request = request,
                     .values = table_new(request->arena, NULL, NULL)};
    if (!range_read(request->source, json_get(request->params, "range"), &hinter.range)) {
        request_fail(request, RPC_INVALID_PARAMS, "The request has no valid range");
        return;
    }
    json_open(request->json, '[');
    Cursor start = cursor_at(request, request->source, 0);
    if (start.template) {
        hint_cursor(&hinter, &start);
    } else {
        const Body *file = document_parse(request, request->source);
        hint_body(&hinter, file, file);
    }
    json_close(request->json, ']');
}
