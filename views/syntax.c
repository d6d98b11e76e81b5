#include "views/syntax.h"

#include "base/unicode.h"
#include "parser/parse.h"
#include "value/json.h"
#include "value/print.h"
#include "views/terminal.h"

enum {
    LITERAL_WIDTH = 60
};

typedef struct {
    Arena *arena;
    const Source *source;
    /* Of each offset. Counting them for each node would be quadratic in a long line. */
    uint32_t *columns;
    GString *out;
    bool as_json;
    JsonWriter json;
    int depth;
    const Expr *parent;
} View;

static View view_start(GString *out, Arena *arena, const Source *source, bool as_json)
{
    Str text = source->text;
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, text.len + 1);
    for (size_t i = unicode_bom_length(text); i < text.len; i++) {
        bool starts_character = (text.ptr[i] & 0xc0) != 0x80;
        columns[i + 1] = text.ptr[i] == '\n' ? 0 : columns[i] + starts_character;
    }
    return (View){.arena = arena,
                  .source = source,
                  .columns = columns,
                  .out = out,
                  .as_json = as_json,
                  .json = {.out = out}};
}

static Position position(const View *view, uint32_t offset)
{
    uint32_t column = view->columns[offset];
    return (Position){source_line_at(view->source, offset), column + 1};
}

static void put_position(View *view, const char *name, uint32_t offset)
{
    Position at = position(view, offset);
    json_field_open(&view->json, name, '{');
    json_field_int(&view->json, "line", at.line);
    json_field_int(&view->json, "column", at.column);
    json_field_int(&view->json, "byte", offset);
    json_close(&view->json, '}');
}

/* Starts a line or an object with the kind and the place. */
static void begin(View *view, const char *role, const char *kind, Span span)
{
    if (view->as_json) {
        json_open(&view->json, '{');
        json_field(&view->json, "kind", str_of(kind));
        if (role)
            json_field(&view->json, "role", str_of(role));
        json_field_open(&view->json, "range", '{');
        put_position(view, "start", span.start);
        put_position(view, "end", span.end);
        json_close(&view->json, '}');
        return;
    }
    Position start = position(view, span.start);
    char place[32];
    snprintf(place, sizeof place, "%u:%u", start.line, start.column);
    g_string_append_printf(view->out, "%-7s %*s%s%s%s", place, 2 * view->depth, "",
                           role ? role : "", role ? ": " : "", kind);
}

void tokens_view(GString *out, Arena *arena, const SyntaxInput *input, bool as_json, Diags *diags)
{
    View view = view_start(out, arena, input->source, as_json);
    Tokens tokens = {.source = view.source, .text = view.source->text, .prov = input->prov};
    lexer_run(&tokens, input->syntax, true);

    if (view.as_json)
        json_open(&view.json, '[');
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        Str text = unicode_repair(arena, token_text(&tokens, token));
        const char *kind = token_kind_name(token->kind);
        if (text.len == 0)
            continue;
        begin(&view, NULL, kind, token_span(&tokens, token));
        if (view.as_json) {
            json_field(&view.json, "text", text);
            json_close(&view.json, '}');
        } else {
            g_string_append_printf(view.out, "%*s", 20 - (int)strlen(kind), "");
            print_go_quoted(view.out, text);
            g_string_append_c(view.out, '\n');
        }
    }
    if (view.as_json)
        json_close(&view.json, ']');
    diags_append(diags, &tokens.diags);
    tokens_clear(&tokens);
    g_string_append(out, as_json ? "\n" : "");
}

/* `text` is the node's name or operator, if it has one. */
static void open_node(View *view, Str text)
{
    view->depth++;
    if (view->as_json) {
        if (text.len)
            json_field(&view->json, "text", text);
        json_field_open(&view->json, "children", '[');
    } else {
        g_string_append(view->out, text.len ? " " : "");
        terminal_append(view->out, text);
        g_string_append_c(view->out, '\n');
    }
}

static void close_node(View *view)
{
    view->depth--;
    if (view->as_json) {
        json_close(&view->json, ']');
        json_close(&view->json, '}');
    }
}

static void show_name(View *view, const char *role, const char *kind, Name name)
{
    begin(view, role, kind, name.span);
    open_node(view, name.text);
    close_node(view);
}

/* What `child` is to its parent, where the order alone does not say. */
static const char *role_of(const Expr *parent, const Expr *child)
{
    ExprKind kind = parent ? parent->kind : EXPR_ERROR;
    if (kind == EXPR_CONDITIONAL || kind == EXPR_TEMPLATE_IF)
        return child == parent->conditional.condition ? "condition"
               : child == parent->conditional.then    ? "then"
                                                      : "else";
    if (kind == EXPR_FOR || kind == EXPR_TEMPLATE_FOR)
        return child == parent->loop->collection ? "collection"
               : child == parent->loop->key      ? "key"
               : child == parent->loop->value    ? "value"
                                                 : "condition";
    if (kind == EXPR_SPLAT)
        return child == parent->splat.source ? "source" : "each";
    return kind == EXPR_INDEX && child == parent->index.key ? "key" : NULL;
}

static Str text_of(const View *view, const Expr *expr)
{
    if (expr->kind == EXPR_LITERAL && !view->as_json)
        return value_brief(view->arena, expr->literal, LITERAL_WIDTH);
    if (expr->kind == EXPR_NAME)
        return expr->name;
    if (expr->kind == EXPR_ATTRIBUTE)
        return expr->attribute.name.text;
    if (expr->kind == EXPR_CALL)
        return str_printf(view->arena, "%.*s%s", STR_ARG(expr->call.name.text),
                          expr->call.expand ? "..." : "");
    if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY)
        return str_of(operator_text(expr->kind == EXPR_UNARY ? expr->unary.op : expr->binary.op));
    return expr->kind == EXPR_FOR && expr->loop->grouped ? STR("...") : STR("");
}

static void show_expr(void *context, const Expr *expr);

static void show_children(View *view, const Expr *expr)
{
    if (expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR) {
        if (expr->loop->key_name.text.len)
            show_name(view, "key", "variable", expr->loop->key_name);
        show_name(view, "value", "variable", expr->loop->value_name);
    }
    if (expr->kind != EXPR_OBJECT) {
        expr_each_child(expr, show_expr, view);
        return;
    }
    for (size_t i = 0; i < expr->object.count; i++) {
        const ObjectItem *item = &expr->object.items[i];
        begin(view, NULL, "item", span_join(item->key->span, item->value->span));
        open_node(view, STR(""));
        show_expr(view, item->key);
        show_expr(view, item->value);
        close_node(view);
    }
}

static void show_expr(void *context, const Expr *expr)
{
    View *view = context;
    const Expr *parent = view->parent;
    begin(view, role_of(parent, expr), expr_kind_name(expr->kind), expr->span);
    if (expr->kind == EXPR_LITERAL && view->as_json) {
        json_key(&view->json, STR("value"));
        value_to_json(&view->json, expr->literal);
    }
    open_node(view, text_of(view, expr));
    view->parent = expr;
    show_children(view, expr);
    view->parent = parent;
    close_node(view);
}

static void show_body(View *view, const Body *body)
{
    for (size_t a = 0, b = 0; a < body->attribute_count || b < body->block_count;) {
        if (b == body->block_count ||
            (a < body->attribute_count &&
             body->attributes[a].span.start < body->blocks[b].span.start)) {
            const Attribute *attribute = &body->attributes[a++];
            begin(view, NULL, "argument", attribute->span);
            open_node(view, attribute->name.text);
            show_expr(view, attribute->value);
        } else {
            const Block *block = &body->blocks[b++];
            begin(view, NULL, "block", block->span);
            open_node(view, block->type.text);
            for (size_t i = 0; i < block->label_count; i++)
                show_name(view, NULL, "label", block->labels[i]);
            show_body(view, &block->body);
        }
        close_node(view);
    }
}

void tree_view(GString *out, Arena *arena, const SyntaxInput *input, bool as_json, Diags *diags)
{
    View view = view_start(out, arena, input->source, as_json);
    if (input->syntax == SYNTAX_FILE) {
        const Body *body = parse_file(arena, view.source, input->prov, diags);
        begin(&view, NULL, "file", body->span);
        open_node(&view, str_of(view.source->name));
        show_body(&view, body);
        close_node(&view);
    } else if (input->syntax == SYNTAX_TEMPLATE) {
        show_expr(&view, parse_template(arena, view.source, input->prov, diags));
    } else {
        show_expr(&view, parse_expression(arena, view.source, input->prov, diags));
    }
    g_string_append(out, as_json ? "\n" : "");
}
