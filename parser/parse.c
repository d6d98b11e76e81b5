#include "parser/parse.h"

#include "parser/build.h"

bool path_is_prov(const char *path)
{
    return g_str_has_suffix(path, ".prov") || g_str_has_suffix(path, ".provvars") ||
           g_str_has_suffix(path, ".provtest");
}

/* Returns the parser for its result. After an error, an expression is one EXPR_ERROR. */
static Parser parse(Arena *arena, Tokens tokens, Syntax syntax, Diags *diags)
{
    lexer_run(&tokens, syntax, false);
    Parser parser = {.arena = arena, .scratch = arena_new(), .tokens = &tokens, .syntax = syntax};
    if (syntax == SYNTAX_FILE)
        parser.names = str_table_new(parser.scratch);
    grammar_run(&parser);

    if (syntax == SYNTAX_FILE && !parser.body) {
        Body *nothing = build_body(&parser);
        nothing->damaged = true;
        parser.body = build_file(&parser, nothing);
    }
    if (syntax != SYNTAX_FILE && tokens.diags.error_count) {
        Expr *error = node_new(&parser, EXPR_ERROR, tokens_span(&tokens, 0, tokens.text.len));
        error->inner = parser.expr;
        parser.expr = error;
    }

    drop_follow_on_errors(&tokens, syntax);
    diags_append(diags, &tokens.diags);
    tokens_clear(&tokens);
    arena_free(parser.scratch);
    return (Parser){.body = parser.body, .expr = parser.expr};
}

static Tokens whole(const Source *source, bool prov)
{
    return (Tokens){.source = source, .text = source->text, .prov = prov};
}

const Body *parse_file(Arena *arena, const Source *source, bool prov, Diags *diags)
{
    return parse(arena, whole(source, prov), SYNTAX_FILE, diags).body;
}

const Expr *parse_expression(Arena *arena, const Source *source, bool prov, Diags *diags)
{
    return parse(arena, whole(source, prov), SYNTAX_EXPRESSION, diags).expr;
}

const Expr *parse_template(Arena *arena, const Source *source, bool prov, Diags *diags)
{
    return parse(arena, whole(source, prov), SYNTAX_TEMPLATE, diags).expr;
}

/* The offset in the file of each byte of a decoded JSON string, and of its end. */
static uint32_t *json_places(Span string, Str text)
{
    const char *file = string.source->text.ptr;
    uint32_t last = string.end - 1;
    uint32_t at = MIN(string.start + 1, last);
    uint32_t *places = g_new(uint32_t, text.len + 1);
    for (size_t i = 0; i < text.len;) {
        size_t decoded = 1;
        uint32_t written = file[at] == '\\' ? 2 : 1;
        if (written == 2 && file[at + 1] == 'u') {
            decoded = (size_t)(g_utf8_next_char(text.ptr + i) - (text.ptr + i));
            written = decoded == 4 ? 12 : 6;
        }
        for (; decoded && i < text.len; decoded--)
            places[i++] = at;
        at = MIN(at + written, last);
    }
    places[text.len] = last;
    return places;
}

static const Expr *parse_json(Arena *arena, Span string, Str text, Syntax syntax, Diags *diags)
{
    g_autofree uint32_t *places = json_places(string, text);
    Tokens tokens = {.source = string.source, .text = text, .places = places};
    return parse(arena, tokens, syntax, diags).expr;
}

const Expr *parse_json_expression(Arena *arena, Span string, Str text, Diags *diags)
{
    return parse_json(arena, string, text, SYNTAX_EXPRESSION, diags);
}

const Expr *parse_json_template(Arena *arena, Span string, Str text, Diags *diags)
{
    if (str_find(text, STR("{")) == STR_NOT_FOUND)
        return expr_literal(arena, value_string(arena, text), string);
    return parse_json(arena, string, text, SYNTAX_TEMPLATE, diags);
}

bool parse_wants_more(Str text, bool prov)
{
    Tokens tokens = {.text = text, .prov = prov};
    lexer_run(&tokens, SYNTAX_EXPRESSION, false);
    bool unfinished = tokens.unfinished;
    tokens_clear(&tokens);
    return unfinished;
}

bool is_identifier(Str text)
{
    return text.len > 0 && identifier_length(text) == text.len;
}
