/* Templates and expressions: bare, and as a string in a JSON file. */
#include "base/json.h"
#include "base/unicode.h"
#include "parser/parse.h"

#include <assert.h>

static void check_expr(void *parent, const Expr *expr)
{
    Str text;
    assert(expr->span.start <= expr->span.end && expr->span.end <= expr->span.source->text.len);
    assert(expr->height <= MAX_TREE_HEIGHT && (!parent || expr->height < ((Expr *)parent)->height));
    assert(!expr_is_string(expr, &text) || unicode_is_valid(text));
    expr_each_child(expr, check_expr, (Expr *)expr);
}

static void check(const Expr *expr, Diags *diags)
{
    assert((expr->kind == EXPR_ERROR) == (diags->error_count > 0));
    check_expr(NULL, expr);
    diags_clear(diags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Diags diags = {0};
    const Source *source = source_new(arena, "input", (Str){(const char *)data, size});
    check(parse_template(arena, source, true, &diags), &diags);
    check(parse_expression(arena, source, true, &diags), &diags);

    JsonError error;
    const Json *json = json_parse(arena, source->text, &error);
    if (json && json->kind == JSON_STRING) {
        Span string = {source, json->start, json->end};
        check(parse_json_template(arena, string, json->text, &diags), &diags);
        check(parse_json_expression(arena, string, json->text, &diags), &diags);
    }
    arena_free(arena);
    return 0;
}
