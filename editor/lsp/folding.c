/* Folding ranges. They go by tokens, so broken text folds too. */
#include "editor/lsp/cursor.h"

/* Lines count from 1 here, and the range's last is hidden too. */
static void fold_write(JsonWriter *json, uint32_t first, uint32_t last, const char *kind)
{
    if (last <= first)
        return;
    json_open(json, '{');
    json_field_int(json, "startLine", first - 1);
    json_field_int(json, "endLine", last - 1);
    if (kind)
        json_field(json, "kind", str_of(kind));
    json_close(json, '}');
}

static bool starts_line(const Tokens *tokens, const Token *token)
{
    return token == tokens->items || token_is_newline(token[-1].kind);
}

/* Returns the last token of the comments that stand on lines of their own, from `token` on. */
static const Token *fold_comments(JsonWriter *json, const Tokens *tokens, const Token *token)
{
    const Token *last = token;
    while (starts_line(tokens, token) && token_is_newline(last[1].kind) &&
           last[2].kind == TOKEN_COMMENT)
        last += 2;
    fold_write(json, source_line_at(tokens->source, token->start),
               source_line_at(tokens->source, last->end), "comment");
    return last;
}

/* Takes the innermost line off `open`, and folds from there. The closing line stays in view. */
static void fold_to(JsonWriter *json, GArray *open, uint32_t line)
{
    if (open->len == 0)
        return;
    uint32_t first = g_array_index(open, uint32_t, open->len - 1);
    g_array_set_size(open, open->len - 1);
    /* Of ({ ... }), one fold is enough. */
    if (open->len == 0 || g_array_index(open, uint32_t, open->len - 1) != first)
        fold_write(json, first, line - 1, NULL);
}

static void fold_directive(JsonWriter *json, GArray *open, Str word, uint32_t line)
{
    if (str_is(word, "else") || str_is(word, "endif") || str_is(word, "endfor"))
        fold_to(json, open, line);
    if (str_is(word, "else") || str_is(word, "if") || str_is(word, "for"))
        g_array_append_val(open, line);
}

void answer_folding_range(Request *request)
{
    JsonWriter *json = request->json;
    const Tokens *tokens = document_tokens(request, request->source, true);
    g_autoptr(GArray) brackets = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) directives = g_array_new(false, false, sizeof(uint32_t));

    json_open(json, '[');
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        uint32_t line = source_line_at(tokens->source, token->start);
        if (token->kind == TOKEN_COMMENT)
            token = fold_comments(json, tokens, token);
        else if (token_opens(token->kind))
            g_array_append_val(brackets, line);
        else if (token_closes(token->kind))
            fold_to(json, brackets, line);
        if (token->kind == TOKEN_OPEN_DIRECTIVE)
            fold_directive(json, directives, token_text(tokens, token + 1), line);
    }
    json_close(json, ']');
}
