/* Rewrites what Terraform 0.11 needed: bare labels, quoted types, and "${a}" for a. */
#include "editor/pieces.h"

typedef struct {
    const Tokens *tokens;
    GArray *pieces;
} Rewrite;

/* Both ends belong to it. */
typedef struct {
    const Token *first, *last;
} Range;

static void put(Rewrite *rewrite, TokenKind kind, Str text)
{
    Piece piece = {.kind = kind, .text = text};
    g_array_append_val(rewrite->pieces, piece);
}

/* Whether closing the gap before `token` would change how the text reads. */
static bool needs_space(const Tokens *tokens, const Token *token)
{
    if (token == tokens->items || token[-1].end == token->start)
        return false;
    /* a.0 .1 must not become one number. */
    if (token->kind == TOKEN_DOT && token[-1].kind == TOKEN_NUMBER) {
        const char *next = tokens->text.ptr + token[1].start;
        if (g_ascii_tolower(*next) == 'e')
            next += next[1] == '-' ? 2 : 1;
        return g_ascii_isdigit(*next);
    }
    /* The gap in $<a > b> is what the warning about it goes by. */
    if (str_equal(token_text(tokens, token), STR(">")) && token->kind == TOKEN_CLOSE_SEQUENCE) {
        const Token *opener = token_enclosing(tokens, token);
        return opener->end == opener[1].start;
    }
    return false;
}

static void copy(Rewrite *rewrite, const Token *first, const Token *last)
{
    for (const Token *token = first; token <= last; token++) {
        Piece piece = {token->kind, 0, token_text(rewrite->tokens, token),
                       needs_space(rewrite->tokens, token)};
        if (piece.text.len)
            g_array_append_val(rewrite->pieces, piece);
    }
}

static bool has_text(const Rewrite *rewrite, const Token *token, const char *text)
{
    return str_is(token_text(rewrite->tokens, token), text);
}

static void put_type(Rewrite *rewrite, Range value)
{
    bool quoted = value.first->kind == TOKEN_OPEN_QUOTE && value.last == value.first + 2;
    const Token *word = value.first + quoted;
    bool is_collection = has_text(rewrite, word, "list") || has_text(rewrite, word, "map") ||
                         (!quoted && has_text(rewrite, word, "set"));
    if (is_collection && (quoted || value.first == value.last)) {
        put(rewrite, TOKEN_NAME, token_text(rewrite->tokens, word));
        put(rewrite, TOKEN_OPEN_PAREN, STR("("));
        put(rewrite, TOKEN_NAME, quoted ? STR("string") : STR("any"));
        put(rewrite, TOKEN_CLOSE_PAREN, STR(")"));
    } else if (quoted && has_text(rewrite, word, "string")) {
        put(rewrite, TOKEN_NAME, STR("string"));
    } else {
        copy(rewrite, value.first, value.last);
    }
}

static bool is_line_comment(const Rewrite *rewrite, const Token *token)
{
    return token->kind == TOKEN_COMMENT &&
           !str_starts_with(token_text(rewrite->tokens, token), STR("/*"));
}

/* If `value` is a string of one ${}, narrows it to the expression. "$<a>" makes a string of it. */
static bool unwrap(const Rewrite *rewrite, Range *value)
{
    const Token *opener = value->first + 1;
    if (value->first->kind != TOKEN_OPEN_QUOTE || token_closer(value->first) != value->last ||
        opener->kind != TOKEN_OPEN_INTERPOLATION || token_closer(opener) != value->last - 1)
        return false;

    Range inner = {opener + 1, value->last - 2};
    while (token_is_newline(inner.first->kind))
        inner.first++;
    while (token_is_newline(inner.last->kind) && !is_line_comment(rewrite, inner.last - 1))
        inner.last--;
    /* A heredoc's marker needs the newline after it. */
    if (inner.last->kind == TOKEN_CLOSE_HEREDOC)
        return false;
    *value = inner;
    return true;
}

/* Several lines get parentheses, unless they begin and end with one and need no more. */
static bool wants_parentheses(Range value)
{
    bool enclosed = value.first->kind == TOKEN_OPEN_PAREN && value.last->kind == TOKEN_CLOSE_PAREN;
    int depth = 0;
    for (const Token *token = value.first; token <= value.last; token++) {
        depth += token_opens(token->kind) - token_closes(token->kind);
        if (token_is_newline(token->kind) && (!enclosed || depth == 0))
            return true;
    }
    return false;
}

static Range without_comments(Range range)
{
    while (range.first->kind == TOKEN_COMMENT)
        range.first++;
    while (range.last->kind == TOKEN_COMMENT)
        range.last--;
    return range;
}

static void put_value(Rewrite *rewrite, Range range, bool is_type)
{
    Range value = without_comments(range);
    const Token *after = value.last + 1;
    copy(rewrite, range.first, value.first - 1);
    if (is_type) {
        put_type(rewrite, value);
    } else if (!unwrap(rewrite, &value)) {
        copy(rewrite, value.first, value.last);
    } else if (wants_parentheses(value)) {
        put(rewrite, TOKEN_OPEN_PAREN, STR("("));
        copy(rewrite, value.first, value.last);
        put(rewrite, TOKEN_CLOSE_PAREN, STR(")"));
    } else {
        put_value(rewrite, value, false);
    }
    copy(rewrite, after, range.last);
}

/* Puts the labels that start at `token`, and returns the brace after them. */
static const Token *put_labels(Rewrite *rewrite, const Token *token)
{
    for (; token->kind != TOKEN_OPEN_BLOCK; token++) {
        if (token_is_name(token->kind)) {
            put(rewrite, TOKEN_OPEN_QUOTE, STR("\""));
            put(rewrite, TOKEN_TEXT, token_text(rewrite->tokens, token));
            put(rewrite, TOKEN_CLOSE_QUOTE, STR("\""));
        } else {
            copy(rewrite, token, token);
        }
    }
    return token;
}

GArray *pieces_modernize(const Tokens *tokens)
{
    Rewrite rewrite = {tokens, g_array_sized_new(false, false, sizeof(Piece), tokens->count)};
    int depth = 0;
    bool in_variable = false;
    for (const Token *token = tokens->items; token->kind != TOKEN_END;) {
        const Token *name = token++;
        copy(&rewrite, name, name);
        depth += (name->kind == TOKEN_OPEN_BLOCK) - (name->kind == TOKEN_CLOSE_BLOCK);
        if (!token_is_name(name->kind))
            continue;

        const Token *sign = token;
        while (sign->kind == TOKEN_COMMENT)
            sign++;
        if (sign->kind != TOKEN_ASSIGN) {
            if (depth == 0)
                in_variable = has_text(&rewrite, name, "variable");
            token = put_labels(&rewrite, token);
            continue;
        }
        copy(&rewrite, token, sign);
        while (token->kind != TOKEN_NEWLINE)
            token++;
        put_value(&rewrite, (Range){sign + 1, token - 1},
                  depth == 1 && in_variable && has_text(&rewrite, name, "type"));
    }
    return rewrite.pieces;
}
