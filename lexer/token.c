#include "lexer/token.h"

void tokens_reserve(Tokens *tokens, uint32_t capacity)
{
    tokens->items = g_renew(Token, tokens->items, capacity);
}

void tokens_clear(Tokens *tokens)
{
    g_clear_pointer(&tokens->items, g_free);
    tokens->count = tokens->warning_count = 0;
    tokens->unfinished = false;
    diags_clear(&tokens->diags);
}

const char *token_kind_name(TokenKind kind)
{
    static const char *const names[TOKEN_KIND_COUNT] = {
        [TOKEN_END] = "end",
        [TOKEN_INVALID] = "invalid",
        [TOKEN_NEWLINE] = "newline",
        [TOKEN_ITEM_NEWLINE] = "item_newline",
        [TOKEN_BREAK] = "break",
        [TOKEN_COMMENT] = "comment",
        [TOKEN_NAME] = "name",
        [TOKEN_FOR] = "for",
        [TOKEN_IN] = "in",
        [TOKEN_IF] = "if",
        [TOKEN_NUMBER] = "number",
        [TOKEN_TEXT] = "text",
        [TOKEN_ASSIGN] = "assign",
        [TOKEN_COMMA] = "comma",
        [TOKEN_DOT] = "dot",
        [TOKEN_ELLIPSIS] = "ellipsis",
        [TOKEN_ARROW] = "arrow",
        [TOKEN_DOUBLE_COLON] = "double_colon",
        [TOKEN_COLON] = "colon",
        [TOKEN_QUESTION] = "question",
        [TOKEN_NOT] = "not",
        [TOKEN_OR] = "or",
        [TOKEN_AND] = "and",
        [TOKEN_EQUAL] = "equal",
        [TOKEN_NOT_EQUAL] = "not_equal",
        [TOKEN_LESS] = "less",
        [TOKEN_LESS_EQUAL] = "less_equal",
        [TOKEN_GREATER] = "greater",
        [TOKEN_GREATER_EQUAL] = "greater_equal",
        [TOKEN_PLUS] = "plus",
        [TOKEN_MINUS] = "minus",
        [TOKEN_STAR] = "star",
        [TOKEN_SLASH] = "slash",
        [TOKEN_PERCENT] = "percent",
        [TOKEN_OPEN_BLOCK] = "open_block",
        [TOKEN_OPEN_OBJECT] = "open_object",
        [TOKEN_OPEN_PAREN] = "open_paren",
        [TOKEN_OPEN_BRACKET] = "open_bracket",
        [TOKEN_OPEN_QUOTE] = "open_quote",
        [TOKEN_OPEN_HEREDOC] = "open_heredoc",
        [TOKEN_OPEN_INTERPOLATION] = "open_interpolation",
        [TOKEN_OPEN_DIRECTIVE] = "open_directive",
        [TOKEN_OPEN_ANGLE] = "open_angle",
        [TOKEN_CLOSE_BLOCK] = "close_block",
        [TOKEN_CLOSE_OBJECT] = "close_object",
        [TOKEN_CLOSE_PAREN] = "close_paren",
        [TOKEN_CLOSE_BRACKET] = "close_bracket",
        [TOKEN_CLOSE_QUOTE] = "close_quote",
        [TOKEN_CLOSE_HEREDOC] = "close_heredoc",
        [TOKEN_CLOSE_SEQUENCE] = "close_sequence",
    };
    return names[kind];
}

const Token *token_at(const Tokens *tokens, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = tokens->count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (tokens->items[middle].end <= offset && tokens->items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &tokens->items[low];
}

const Token *token_enclosing(const Tokens *tokens, const Token *token)
{
    size_t depth = 0;
    while (token > tokens->items) {
        token--;
        if (token_closes(token->kind))
            depth++;
        else if (token_opens(token->kind) && depth-- == 0)
            return token;
    }
    return NULL;
}

const Token *token_closer(const Token *opener)
{
    const Token *token = opener;
    for (int depth = 1; depth > 0;) {
        token++;
        depth += token_opens(token->kind) - token_closes(token->kind);
    }
    return token;
}

/* Whether the text after `${` reads as a shell's parameter expansion, or a CI system's ${{ }}. */
static bool is_shell_expansion(Str rest)
{
    size_t name = 0;
    while (name < rest.len && (g_ascii_isalnum(rest.ptr[name]) || rest.ptr[name] == '_'))
        name++;
    if (name == rest.len || rest.ptr[name] == '\0')
        return false;
    if (name == 0)
        return strchr("#!@*?{", rest.ptr[0]) != NULL;
    rest = str_from(rest, name);
    return strchr(":#%/^,=+?", rest.ptr[0]) || str_starts_with(rest, STR("[@")) ||
           str_starts_with(rest, STR("[*"));
}

static bool is_probably_text(const Tokens *tokens, const Token *opener)
{
    if (opener->kind == TOKEN_OPEN_INTERPOLATION)
        return is_shell_expansion(str_from(tokens->text, opener->end));
    if (opener->kind == TOKEN_OPEN_DIRECTIVE && opener + 1 < tokens->items + tokens->count) {
        Str word = token_text(tokens, opener + 1);
        return opener[1].kind != TOKEN_IF && opener[1].kind != TOKEN_FOR &&
               !str_starts_with(word, STR("el")) && !str_starts_with(word, STR("end"));
    }
    return opener->kind == TOKEN_OPEN_ANGLE;
}

static void hint_escape(const Tokens *tokens, const Token *token, Diag *diag)
{
    for (; token && token->kind != TOKEN_OPEN_BLOCK; token = token_enclosing(tokens, token)) {
        if (!is_probably_text(tokens, token))
            continue;
        const char *opener = tokens->text.ptr + token->start;
        char escaped[] = {opener[0], opener[0], opener[1], '\0'};
        diag_hint(diag, "If %.2s is meant as text, for a shell or another program, write %s.",
                  opener, escaped);
        diag_fix(diag, tokens_span(tokens, token->start, token->start + 2), str_of(escaped));
        return;
    }
}

Diag *tokens_error(Tokens *tokens, const Token *token, Span span, const char *summary)
{
    if (token_is_damaged(tokens, token))
        return NULL;
    tokens->items[token->statement].damaged = true;
    if (tokens->diags.error_count >= MAX_SYNTAX_ERRORS)
        return NULL;
    Diag *diag = diag_error(&tokens->diags, span, "%s", summary);
    hint_escape(tokens, token, diag);
    return diag;
}

Diag *tokens_warning(Tokens *tokens, const Token *token, Span span, const char *summary)
{
    if (token_is_damaged(tokens, token) || tokens->warning_count >= MAX_SYNTAX_ERRORS)
        return NULL;
    tokens->warning_count++;
    return diag_warning(&tokens->diags, span, "%s", summary);
}

void tokens_hint(Diag *diag, const char *hint, const char *fix)
{
    if (diag->hint)
        return;
    diag_hint(diag, "%s", hint);
    if (fix)
        diag_fix(diag, diag->span, str_of(fix));
}
