/* `tokens` and `ast`: what the lexer and the parser make of a text. */
#include "base/unicode.h"
#include "cli/command.h"
#include "config/inputs.h"
#include "lexer/lexer.h"
#include "parser/parse.h"
#include "value/json.h"
#include "value/print.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LITERAL_WIDTH = 60
};

typedef struct {
    Arena *arena;
    const Source *source;
    Syntax syntax;
    bool prov;
    uint32_t
        *columns; /* of each offset; counting for each node would be quadratic in a long line */
    GString *out;
    bool as_json;
    JsonWriter json;
    int depth;
    const Expr *parent;
} View;

static bool read_operand(Invocation *call, View *view)
{
    const char *operand = call->operand_count ? call->operands[0] : "-";
    bool piped = strcmp(operand, "-") == 0;
    bool is_config = config_is_file(operand) || inputs_is_file(operand);
    const char *name = operand;
    Str text = str_of(operand);
    view->prov = !is_config || path_is_prov(operand);
    if (!piped && !is_config && !g_file_test(operand, G_FILE_TEST_EXISTS)) {
        name = "<expression>";
        view->syntax = SYNTAX_EXPRESSION;
    } else if (piped ? !stdin_read(call->arena, &text) : !file_read(call->arena, operand, &text)) {
        diag_error(&call->diags, NO_SPAN, "Cannot read %s: %s", operand, file_error(errno));
        return false;
    } else if (g_str_has_suffix(operand, ".json")) {
        diag_error(&call->diags, NO_SPAN, "%s is JSON, and only native syntax is shown", operand);
        return false;
    }
    if (flag_on(call, "template", g_str_has_suffix(operand, ".tftpl")))
        view->syntax = SYNTAX_TEMPLATE;
    view->source = source_new(call->arena, piped ? "<stdin>" : name, text);
    return true;
}

static bool view_open(Invocation *call, View *view)
{
    *view = (View){.arena = call->arena, .syntax = SYNTAX_FILE};
    if (!read_operand(call, view))
        return false;
    Str text = view->source->text;
    view->columns = ARENA_ARRAY(call->arena, uint32_t, text.len + 1);
    for (size_t i = unicode_bom_length(text); i < text.len; i++) {
        bool starts_character = (text.ptr[i] & 0xc0) != 0x80;
        view->columns[i + 1] = text.ptr[i] == '\n' ? 0 : view->columns[i] + starts_character;
    }
    view->out = g_string_new(NULL);
    view->as_json = flag_on(call, "json", false);
    view->json = (JsonWriter){.out = view->out};
    return true;
}

static int view_close(View *view)
{
    if (view->as_json)
        g_string_append_c(view->out, '\n');
    terminal_write(stdout, view->out);
    g_string_free(view->out, true);
    return EXIT_SUCCESS;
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

static int run_tokens(Invocation *call)
{
    View view;
    if (!view_open(call, &view))
        return EXIT_FAILURE;
    Tokens tokens = {.source = view.source, .text = view.source->text, .prov = view.prov};
    lexer_run(&tokens, view.syntax, true);

    if (view.as_json)
        json_open(&view.json, '[');
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        Str text = unicode_repair(call->arena, token_text(&tokens, token));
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
    diags_append(&call->diags, &tokens.diags);
    tokens_clear(&tokens);
    return view_close(&view);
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

static int run_ast(Invocation *call)
{
    View view;
    if (!view_open(call, &view))
        return EXIT_FAILURE;
    if (view.syntax == SYNTAX_FILE) {
        const Body *body = parse_file(call->arena, view.source, view.prov, &call->diags);
        begin(&view, NULL, "file", body->span);
        open_node(&view, str_of(view.source->name));
        show_body(&view, body);
        close_node(&view);
    } else if (view.syntax == SYNTAX_TEMPLATE) {
        show_expr(&view, parse_template(call->arena, view.source, view.prov, &call->diags));
    } else {
        show_expr(&view, parse_expression(call->arena, view.source, view.prov, &call->diags));
    }
    return view_close(&view);
}

static const Option options[] = {
    {"json", NULL, "Print JSON, with the start and end of everything."},
    {"template", NULL, "Read the text as a template (the default for *.tftpl)."},
    {0},
};

const Command command_tokens = {
    .name = "tokens",
    .operands = "[FILE | EXPRESSION | -]",
    .max_operands = 1,
    .summary = "Show the tokens of a file or an expression.",
    .example = "hclrun tokens '\"port $<8000 + 80>\"'",
    .options = {options},
    .run = run_tokens,
};

const Command command_ast = {
    .name = "ast",
    .operands = "[FILE | EXPRESSION | -]",
    .max_operands = 1,
    .summary = "Show the syntax tree of a file or an expression.",
    .example = "hclrun ast 'var.hosts[*].name'",
    .options = {options},
    .run = run_ast,
};
