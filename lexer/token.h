/* Tokens, and the list of them that stands for one text. */
#ifndef HCLRUN_LEXER_TOKEN_H
#define HCLRUN_LEXER_TOKEN_H

#include "base/diag.h"

typedef enum {
    TOKEN_END,
    TOKEN_INVALID,      /* has been reported */
    TOKEN_NEWLINE,      /* ends a statement */
    TOKEN_ITEM_NEWLINE, /* ends an item of an object */
    TOKEN_BREAK,        /* a newline with no meaning; like a comment, kept only on request */
    TOKEN_COMMENT,      /* without its newline */

    TOKEN_NAME,
    TOKEN_FOR,
    TOKEN_IN,
    TOKEN_IF,
    TOKEN_NUMBER,
    TOKEN_TEXT, /* as written; in a heredoc or a bare template, at most one line */

    TOKEN_ASSIGN,
    TOKEN_COMMA,
    TOKEN_DOT,
    TOKEN_ELLIPSIS,
    TOKEN_ARROW,
    TOKEN_DOUBLE_COLON,
    TOKEN_COLON,
    TOKEN_QUESTION,
    TOKEN_NOT,

    TOKEN_OR,
    TOKEN_AND,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,

    TOKEN_OPEN_BLOCK,
    TOKEN_OPEN_OBJECT,
    TOKEN_OPEN_PAREN,
    TOKEN_OPEN_BRACKET,
    TOKEN_OPEN_QUOTE,
    TOKEN_OPEN_HEREDOC,       /* with its newline */
    TOKEN_OPEN_INTERPOLATION, /* ${ or ${~ */
    TOKEN_OPEN_DIRECTIVE,     /* %{ or %{~ */
    TOKEN_OPEN_ANGLE,         /* $< */

    TOKEN_CLOSE_BLOCK,
    TOKEN_CLOSE_OBJECT,
    TOKEN_CLOSE_PAREN,
    TOKEN_CLOSE_BRACKET,
    TOKEN_CLOSE_QUOTE,
    TOKEN_CLOSE_HEREDOC,  /* the marker's line, without its newline */
    TOKEN_CLOSE_SEQUENCE, /* }, ~} or > */
} TokenKind;

enum {
    TOKEN_KIND_COUNT = TOKEN_CLOSE_SEQUENCE + 1,
    /* For each file, and as many warnings. More would only repeat the cause. */
    MAX_SYNTAX_ERRORS = 50,
};

/* A token of no width stands for one that was left out. */
typedef struct {
    uint8_t kind;       /* a TokenKind */
    bool in_angle;      /* inside $<...> */
    bool damaged;       /* on a statement's first token: the statement has had its error */
    uint32_t statement; /* the number of that first token */
    uint32_t start, end;
} Token;

/* Even for broken text, every opener has its closer, a TOKEN_NEWLINE ends every statement of a
 * file, and the last token is TOKEN_END. An expression or a template is one statement. */
typedef struct {
    /* Set by the caller. */
    const Source *source;
    Str text;               /* the source's, or a string decoded from it */
    const uint32_t *places; /* for decoded text, the source offset of each byte and of the end */
    bool prov;

    Token *items;
    uint32_t count;
    uint32_t warning_count;
    bool unfinished; /* the only mistake is that the text ends too early */
    Diags diags;
} Tokens;

void tokens_reserve(Tokens *tokens, uint32_t capacity);
void tokens_clear(Tokens *tokens);

static inline bool token_is_name(TokenKind kind)
{
    return kind >= TOKEN_NAME && kind <= TOKEN_IF;
}

static inline bool token_is_binary_operator(TokenKind kind)
{
    return kind >= TOKEN_OR && kind <= TOKEN_PERCENT;
}

static inline bool token_opens(TokenKind kind)
{
    return kind >= TOKEN_OPEN_BLOCK && kind <= TOKEN_OPEN_ANGLE;
}

static inline bool token_opens_sequence(TokenKind kind)
{
    return kind >= TOKEN_OPEN_INTERPOLATION && kind <= TOKEN_OPEN_ANGLE;
}

static inline bool token_closes(TokenKind kind)
{
    return kind >= TOKEN_CLOSE_BLOCK;
}

static inline bool token_is_newline(TokenKind kind)
{
    return kind >= TOKEN_NEWLINE && kind <= TOKEN_BREAK;
}

static inline Str token_text(const Tokens *tokens, const Token *token)
{
    return str_slice(tokens->text, token->start, token->end);
}

/* The place in the source of a range of `tokens->text`. */
static inline Span tokens_span(const Tokens *tokens, size_t start, size_t end)
{
    if (tokens->places)
        return (Span){tokens->source, tokens->places[start], tokens->places[end]};
    return (Span){tokens->source, (uint32_t)start, (uint32_t)end};
}

static inline Span token_span(const Tokens *tokens, const Token *token)
{
    return tokens_span(tokens, token->start, token->end);
}

static inline bool token_is_damaged(const Tokens *tokens, const Token *token)
{
    return tokens->items[token->statement].damaged;
}

/* "open_paren". */
const char *token_kind_name(TokenKind kind);

/* The first token that ends after `offset`, or starts there or later. */
const Token *token_at(const Tokens *tokens, uint32_t offset);

/* The innermost opener before `token` that is still open there, or NULL. */
const Token *token_enclosing(const Tokens *tokens, const Token *token);

/* The closer of `opener`. */
const Token *token_closer(const Token *opener);

/* Reports an error in the statement of `token`, which is then damaged. Returns NULL, and reports
 * nothing, if it was already. Inside something that was probably meant as text, such as a shell's
 * ${NAME:-x}, the error comes with the hint of how to escape that. */
Diag *tokens_error(Tokens *tokens, const Token *token, Span span, const char *summary);

/* NULL, with nothing reported, if the statement of `token` has an error. */
Diag *tokens_warning(Tokens *tokens, const Token *token, Span span, const char *summary);

/* Adds a hint, and a fix unless that is NULL, to an error that has no hint yet. */
void tokens_hint(Diag *diag, const char *hint, const char *fix);

#endif
