/* Any text parses into a tree whose spans lie within it. A correct one also formats into a correct
 * one with the same tree, which formats to itself. */
#include "editor/format.h"
#include "parser/parse.h"
#include "tests/unit/tree_text.h"

#include <assert.h>

static void check_span(Span span)
{
    assert(span.start <= span.end && span.end <= span.source->text.len);
}

static void check_expr(void *context, const Expr *expr)
{
    check_span(expr->span);
    expr_each_child(expr, check_expr, context);
}

static void check_body(const Body *body)
{
    check_span(body->span);
    for (size_t i = 0; i < body->attribute_count; i++)
        check_expr(NULL, body->attributes[i].value);
    for (size_t i = 0; i < body->block_count; i++)
        check_body(&body->blocks[i].body);
}

static void check_formatting(Arena *arena, const Body *body, bool prov, Diags *diags)
{
    Str once, twice;
    bool formats = format_source(arena, body->span.source, prov, &once, diags);
    assert(formats);
    const Source *formatted = source_new(arena, "formatted", once);
    formats = format_source(arena, formatted, prov, &twice, diags);
    assert(formats && str_equal(once, twice));
    /* A variable's old-style type is meant to change. */
    assert(body_block(body, "variable") ||
           str_equal(body_text(arena, body),
                     body_text(arena, parse_file(arena, formatted, prov, diags))));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const Source *source = source_new(arena, "input", (Str){(const char *)data, size});
    for (int prov = 0; prov <= 1; prov++) {
        Diags diags = {0};
        const Body *body = parse_file(arena, source, prov, &diags);
        check_body(body);
        for (size_t i = 0; i < diags.count; i++)
            check_span(diags.items[i]->span);
        assert(diags.error_count > 0 || !body->damaged);
        if (diags.error_count == 0)
            check_formatting(arena, body, prov, &diags);
        diags_clear(&diags);
    }
    arena_free(arena);
    return 0;
}
