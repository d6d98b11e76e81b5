/* Builds bodies, blocks and attributes. */
#include "parser/build.h"

#include "base/unicode.h"

Body *build_body(Parser *parser)
{
    Body *body = ARENA_NEW(parser->scratch, Body);
    body->in_prov = parser->tokens->prov;
    return body;
}

Body *add_attribute(Parser *parser, Body *body, const Token *name, const Expr *value,
                    const Token *newline)
{
    /* A mended expression would only cause errors about what nobody wrote. */
    if (!value || token_is_damaged(parser->tokens, name)) {
        Span span = tokens_span(parser->tokens, name[2].start, newline->start);
        Expr *error = node_new(parser, EXPR_ERROR, span);
        error->inner = value;
        value = error;
        body->damaged = true;
    }

    Attribute *attributes = (Attribute *)body->attributes;
    Attribute attribute = {name_of(parser, name), value};
    attribute.span = span_join(attribute.name.span, value->span);
    ARENA_APPEND(parser->arena, attributes, body->attribute_count, attribute);
    body->attributes = attributes;
    return body;
}

static bool ends_in_open_label(const Block *block)
{
    Str label =
        block->label_count ? span_text(block->labels[block->label_count - 1].span) : STR("");
    return str_starts_with(label, STR("\"")) && !str_ends_with(str_from(label, 1), STR("\""));
}

Body *add_block(Parser *parser, Body *body, const Block *block, const Token *newline)
{
    /* A missing quote has made labels that nobody wrote. */
    if (ends_in_open_label(block)) {
        body->damaged = true;
        return body;
    }
    Block *blocks = (Block *)body->blocks;
    ARENA_APPEND(parser->arena, blocks, body->block_count, *block);
    body->blocks = blocks;
    body->damaged |= token_is_damaged(parser->tokens, newline);
    return body;
}

Block *build_header(Parser *parser, const Token *type)
{
    Block *block = ARENA_NEW(parser->scratch, Block);
    block->type = name_of(parser, type);
    block->header = block->type.span;
    return block;
}

Block *add_label(Parser *parser, Block *block, const Token *first, const Token *last)
{
    Name label = {STR(""), range_span(parser, first, last)};
    if (first == last)
        label = name_of(parser, first);
    else if (first + 1 < last)
        label.text = unicode_nfc(parser->arena, decode_text(parser, first, first + 1));

    Name *labels = (Name *)block->labels;
    ARENA_APPEND(parser->arena, labels, block->label_count, label);
    block->labels = labels;
    block->header.end = label.span.end;
    return block;
}

static void drop_repeated_attributes(Parser *parser, Body *body)
{
    if (body->attribute_count < 2)
        return;
    Attribute *attributes = (Attribute *)body->attributes;
    size_t kept = 0;
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Name *name = &attributes[i].name;
        const Name *first = g_hash_table_lookup(parser->names, &name->text);
        if (!first) {
            attributes[kept] = attributes[i];
            g_hash_table_add(parser->names, &attributes[kept++].name);
        } else if (parser->tokens->diags.error_count < MAX_SYNTAX_ERRORS) {
            Diag *diag = diag_error(&parser->tokens->diags, name->span, "Repeated argument");
            diag_detail(diag, "\"%.*s\" is already set here, and may be set only once.",
                        STR_ARG(name->text));
            diag_related(diag, first->span, "It was first set here");
        }
    }
    body->attribute_count = kept;
    g_hash_table_remove_all(parser->names);
}

static bool is_written_newline(const Token *token)
{
    return token->kind == TOKEN_NEWLINE && token->end > token->start;
}

/* A block has its braces on lines apart from its content, or is one line with one argument. */
static void check_layout(Parser *parser, const Token *open, const Body *body, const Token *close)
{
    bool opens_line = is_written_newline(open + 1);
    bool closes_line = is_written_newline(close - 1);
    if (body->damaged || (opens_line && closes_line))
        return;
    if (opens_line)
        report(parser, close, token_span(parser->tokens, close), "Missing newline",
               "The } of a block of several lines stands on a line of its own.");
    else if (closes_line || close[-1].statement != open[1].statement || body->block_count)
        report(parser, open, token_span(parser->tokens, open + 1), "Missing newline",
               "Start a new line after the {. Only a block with a single argument may go on, and "
               "it must then end on the same line.");
}

Block *build_block(Parser *parser, Block *block, const Token *open, Body *body, const Token *close)
{
    check_layout(parser, open, body, close);
    drop_repeated_attributes(parser, body);
    body->span = range_span(parser, open, close);
    body->damaged |= token_is_damaged(parser->tokens, open);
    block->body = *body;
    block->span = span_join(block->header, body->span);
    return block;
}

const Body *build_file(Parser *parser, Body *body)
{
    drop_repeated_attributes(parser, body);
    body->span = tokens_span(parser->tokens, 0, parser->tokens->text.len);
    return arena_copy(parser->arena, body, sizeof *body);
}
