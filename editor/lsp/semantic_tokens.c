/* Semantic tokens. They go by the lexer's tokens and their neighbours, so broken text keeps its
 * colours. */
#include "editor/lsp/cursor.h"

#include "analysis/inference.h"
#include "editor/lsp/test_files.h"

typedef enum {
    ROLE_COMMENT,
    ROLE_FUNCTION,
    ROLE_KEYWORD,
    ROLE_MACRO, /* what opens and closes an interpolation or a directive */
    ROLE_NAMESPACE,
    ROLE_NUMBER,
    ROLE_OPERATOR,
    ROLE_PARAMETER, /* a name that a for or a dynamic block binds, or a template's variable */
    ROLE_PROPERTY,
    ROLE_STRING,
    ROLE_TYPE,
    ROLE_VARIABLE,
    ROLE_NONE,
} Role;

static const Str role_names[] = {
    [ROLE_COMMENT] = STR_INIT("comment"),     [ROLE_FUNCTION] = STR_INIT("function"),
    [ROLE_KEYWORD] = STR_INIT("keyword"),     [ROLE_MACRO] = STR_INIT("macro"),
    [ROLE_NAMESPACE] = STR_INIT("namespace"), [ROLE_NUMBER] = STR_INIT("number"),
    [ROLE_OPERATOR] = STR_INIT("operator"),   [ROLE_PARAMETER] = STR_INIT("parameter"),
    [ROLE_PROPERTY] = STR_INIT("property"),   [ROLE_STRING] = STR_INIT("string"),
    [ROLE_TYPE] = STR_INIT("type"),           [ROLE_VARIABLE] = STR_INIT("variable"),
};

void semantic_legend_write(JsonWriter *json)
{
    json_field_open(json, "legend", '{');
    json_field_strings(json, "tokenTypes", role_names, G_N_ELEMENTS(role_names));
    json_field_strings(json, "tokenModifiers", NULL, 0);
    json_close(json, '}');
}

typedef struct {
    const Tokens *tokens;
    Role *roles; /* by token */
} Painter;

static void paint(Painter *painter, Span span, Role role)
{
    const Tokens *tokens = painter->tokens;
    for (const Token *token = token_at(tokens, span.start);
         token->kind != TOKEN_END && token->start < span.end; token++)
        painter->roles[token - tokens->items] = role;
}

static Role role_of_name(const Tokens *tokens, const Token *token)
{
    TokenKind before = token > tokens->items ? token[-1].kind : TOKEN_NEWLINE;
    TokenKind after = token[1].kind;
    Str text = token_text(tokens, token);
    if (before == TOKEN_DOT || after == TOKEN_ASSIGN)
        return ROLE_PROPERTY;
    if (token->kind != TOKEN_NAME || before == TOKEN_OPEN_DIRECTIVE || str_is(text, "true") ||
        str_is(text, "false") || str_is(text, "null"))
        return ROLE_KEYWORD;
    return after == TOKEN_OPEN_PAREN || after == TOKEN_DOUBLE_COLON ? ROLE_FUNCTION
                                                                    : ROLE_PARAMETER;
}

/* `depth` is the number of openers around it. A template's own text keeps the editor's colours. */
static Role role_of(const Tokens *tokens, const Token *token, size_t depth)
{
    TokenKind kind = token->kind;
    if (token_is_name(kind))
        return role_of_name(tokens, token);
    if (kind == TOKEN_COMMENT || kind == TOKEN_NUMBER)
        return kind == TOKEN_COMMENT ? ROLE_COMMENT : ROLE_NUMBER;
    if (token_opens_sequence(kind) || kind == TOKEN_CLOSE_SEQUENCE)
        return ROLE_MACRO;
    if ((kind == TOKEN_TEXT && depth) || kind == TOKEN_OPEN_QUOTE || kind == TOKEN_CLOSE_QUOTE ||
        kind == TOKEN_OPEN_HEREDOC || kind == TOKEN_CLOSE_HEREDOC)
        return ROLE_STRING;
    bool is_operator = token_is_binary_operator(kind) || kind == TOKEN_NOT ||
                       kind == TOKEN_QUESTION || kind == TOKEN_ARROW || kind == TOKEN_ELLIPSIS;
    return is_operator ? ROLE_OPERATOR : ROLE_NONE;
}

static void paint_reference(void *painter, const Reference *reference)
{
    if (reference->kind == REFERENCE_BARE)
        return;
    paint(painter, reference->name_span, ROLE_VARIABLE);
    paint(painter, reference->root.span,
          reference->kind == REFERENCE_RESOURCE ? ROLE_TYPE : ROLE_NAMESPACE);
}

static void paint_type_names(void *painter, const Expr *expr)
{
    if (expr->kind == EXPR_NAME || expr->kind == EXPR_CALL)
        paint(painter, expr->kind == EXPR_NAME ? expr->span : expr->call.name.span, ROLE_TYPE);
    expr_each_child(expr, paint_type_names, painter);
}

static void paint_body(Painter *painter, const Layout *layout, const Body *body,
                       const Binding *bound)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        const Expr *value = attribute->value;
        const Field *field = layout_field(layout, attribute->name.text);
        bool is_keyword = field && (field->flags & FIELD_KEYWORD);
        if (is_keyword && str_is(attribute->name.text, "type"))
            paint_type_names(painter, value);
        else if (is_keyword && value->kind == EXPR_NAME)
            paint(painter, value->span, ROLE_KEYWORD);
        else
            references_walk(value->kind == EXPR_ERROR && value->inner ? value->inner : value, bound,
                            paint_reference, painter);
    }
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        Layout inner = layout_of_block(layout, block);
        const Field *field = layout_field(layout, block->type.text);
        paint(painter, block->type.span, ROLE_KEYWORD);
        for (size_t j = 0; j < block->label_count; j++) {
            const char *what = field && field->block && j < 2 ? field->block->labels[j] : NULL;
            paint(painter, block->labels[j].span,
                  g_strcmp0(what, "type") == 0 ? ROLE_TYPE : ROLE_VARIABLE);
        }
        paint_body(painter, &inner, &block->body, &(Binding){bound, block_element_name(block)});
    }
}

/* Each token's place is given from the one before, so the text is gone through once. */
typedef struct {
    JsonWriter *json;
    Str text;
    uint32_t offset, line, column; /* that have been reached */
    uint32_t last_line, last_column;
} Encoder;

static void advance(Encoder *encoder, uint32_t offset)
{
    Str rest = str_slice(encoder->text, encoder->offset, offset);
    for (size_t end; (end = str_find(rest, STR("\n"))) != STR_NOT_FOUND;) {
        rest = str_from(rest, end + 1);
        encoder->line++;
        encoder->column = 0;
    }
    encoder->column += utf16_length(rest);
    encoder->offset = offset;
}

/* Not every client takes a token of several lines. */
static void encode(Encoder *encoder, Str text, Role role)
{
    for (Str line; str_next(&text, '\n', &line);) {
        line.len -= str_ends_with(line, STR("\r"));
        if (line.len == 0)
            continue;
        advance(encoder, (uint32_t)(line.ptr - encoder->text.ptr));
        bool same_line = encoder->line == encoder->last_line;
        json_int(encoder->json, encoder->line - encoder->last_line);
        json_int(encoder->json, encoder->column - (same_line ? encoder->last_column : 0));
        json_int(encoder->json, utf16_length(line));
        json_int(encoder->json, role);
        json_int(encoder->json, 0);
        encoder->last_line = encoder->line;
        encoder->last_column = encoder->column;
    }
}

void answer_semantic_tokens(Request *request)
{
    const Tokens *tokens = document_tokens(request, request->source, true);
    Painter painter = {tokens, ARENA_ARRAY(request->arena, Role, tokens->count)};
    for (size_t i = 0, depth = 0; i < tokens->count; i++) {
        painter.roles[i] = role_of(tokens, &tokens->items[i], depth);
        depth += token_opens(tokens->items[i].kind);
        depth -= token_closes(tokens->items[i].kind);
    }
    const Body *body = document_parse(request, request->source);
    const Catalog *catalog = request->session->catalog;
    const Document *document = request->document;
    Layout file =
        document->is_test ? test_layout(catalog, document->path) : layout_of_file(catalog);
    paint_body(&painter, &file, body, NULL);

    Encoder encoder = {.json = request->json, .text = tokens->text};
    json_open(request->json, '{');
    json_field_open(request->json, "data", '[');
    for (size_t i = 0; i < tokens->count; i++) {
        if (painter.roles[i] != ROLE_NONE && tokens->items[i].start >= encoder.offset)
            encode(&encoder, token_text(tokens, &tokens->items[i]), painter.roles[i]);
    }
    json_close(request->json, ']');
    json_close(request->json, '}');
}
