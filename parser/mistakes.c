/* Says what is wrong where the grammar meets a token that it cannot take. */
#include "parser/build.h"

#include "lexer/mistakes.h"

/* The token that did not fit, and what surrounds it. */
typedef struct {
    Parser *parser;
    const Token *found;
    TokenKind before; /* TOKEN_NEWLINE at the start of a statement */
    TokenKind around; /* the innermost opener, or TOKEN_END */
    TokenSet expected;
} Surprise;

typedef struct {
    const char *summary;
    const char *detail; /* NULL to list what was expected */
    const char *hint;
    const char *fix; /* for the token that was found */
} Words;

#define SPLIT_HINT "To split an expression over lines, put all of it in parentheses."

void report(Parser *parser, const Token *token, Span span, const char *summary, const char *detail)
{
    Diag *diag = tokens_error(parser->tokens, token, span, summary);
    if (diag)
        diag_detail(diag, "%s", detail);
}

void report_too_tall(Parser *parser, Span span)
{
    /* The last token read is in the expression, or is the newline that ends its statement. */
    Diag *diag = tokens_error(parser->tokens, parser->next - 1, span, "Expression is too deep");
    if (!diag)
        return;
    diag_detail(diag, "At most %d operations may be nested or chained.", MAX_TREE_HEIGHT);
    tokens_hint(diag, "Split it into several local values.", NULL);
}

static bool expects(const Surprise *surprise, TokenKind kind)
{
    return surprise->expected & TOKEN_BIT(kind);
}

static bool found_word(const Surprise *surprise, const char *word)
{
    return str_is(token_text(surprise->parser->tokens, surprise->found), word);
}

static bool starts_value(TokenKind kind)
{
    return token_is_name(kind) || kind == TOKEN_NUMBER || token_opens(kind) || kind == TOKEN_NOT;
}

static bool continues_value(TokenKind kind)
{
    return token_is_binary_operator(kind) || kind == TOKEN_QUESTION || kind == TOKEN_COLON ||
           kind == TOKEN_DOT;
}

static Words about_statement_start(const Surprise *surprise)
{
    TokenKind kind = surprise->found->kind;
    Words words = {"Expected an argument or a block",
                   "A line here starts with a name, as in `name = value` or `type \"label\" {`."};
    if (kind == TOKEN_OPEN_QUOTE)
        words.hint = "The name of an argument has no quotes. Only the keys of an object may.";
    else if (kind == TOKEN_OPEN_BLOCK && surprise->found == surprise->parser->tokens->items)
        words.hint = "If this file is JSON, its name must end in .json.";
    else if (continues_value(kind))
        words.hint = SPLIT_HINT;
    return words;
}

static Words about_header(const Surprise *surprise)
{
    const Token *found = surprise->found;
    bool has_labels = found - 1 > surprise->parser->tokens->items + found->statement;
    if (surprise->before == TOKEN_CLOSE_BLOCK)
        return (Words){"Missing newline", "Nothing may follow the } of a block on its line."};
    if (token_opens_sequence(found->kind))
        return (Words){"Interpolation in a label", "A block's label is fixed text.",
                       "For several alike blocks, use count or for_each."};
    if (found->kind == TOKEN_ASSIGN)
        return (Words){"Unexpected =",
                       "An argument has one name before its =, and a block has no =."};
    if (found->kind == TOKEN_COLON && !has_labels)
        return (Words){"Expected =", "An argument is written `name = value`.", "Write = here.",
                       "="};
    if (found->kind == TOKEN_NEWLINE && (has_labels || found[1].kind == TOKEN_OPEN_BLOCK))
        return (Words){"Missing brace", "A block's header ends with {, on the same line."};
    return (Words){"Expected = or {",
                   "An argument is written `name = value`, and a block `type \"label\" {`."};
}

static Words about_missing_value(const Surprise *surprise)
{
    TokenKind kind = surprise->found->kind;
    Words words = {"Missing expression"};
    if ((token_is_newline(kind) && continues_value(surprise->before)) ||
        (surprise->before == TOKEN_ITEM_NEWLINE && continues_value(kind)))
        words.hint = SPLIT_HINT;
    else if (token_is_newline(kind) && surprise->before == TOKEN_ASSIGN)
        words.hint = "The value starts on the line of its =.";
    else if (surprise->before == TOKEN_STAR && kind == TOKEN_STAR)
        words.hint = "For a power, use pow(base, exponent).";
    else if (kind == TOKEN_DOT && surprise->found[1].kind == TOKEN_NUMBER)
        words.hint = "A number starts with a digit: 0.5.";
    else if (kind == TOKEN_SLASH || kind == TOKEN_DOT)
        words.hint = "Put a path in quotes.";
    return words;
}

/* A value is complete, and what comes next does not belong to it. */
static Words about_extra_text(const Surprise *surprise)
{
    TokenKind kind = surprise->found->kind;
    if (found_word(surprise, "and"))
        return (Words){"Unknown operator", NULL, "Write && instead.", "&&"};
    if (found_word(surprise, "or"))
        return (Words){"Unknown operator", NULL, "Write || instead.", "||"};
    if (expects(surprise, TOKEN_ASSIGN))
        return (Words){"Missing = after the key", NULL,
                       "An object's items are `key = value`. Put a key that is no name in quotes."};
    if (expects(surprise, TOKEN_ARROW))
        return (Words){"Missing => after the key", NULL,
                       "Between braces, a for expression ends with `key => value`."};
    if (kind == TOKEN_ARROW && surprise->around == TOKEN_OPEN_BRACKET)
        return (Words){"Unexpected =>", NULL, "To make an object, write the for between { and }."};
    if (expects(surprise, TOKEN_COLON))
        return (Words){"Missing colon", NULL,
                       token_is_newline(kind) ? SPLIT_HINT
                                              : "The forms are `condition ? a : b` and "
                                                "`[for item in items : result]`."};
    if (kind == TOKEN_IF && !expects(surprise, TOKEN_IF))
        return (Words){"Unexpected if", NULL, "A choice is written `condition ? a : b`."};
    if (kind == TOKEN_FOR)
        return (Words){"Unexpected for", NULL, "The form is `[for item in items : result]`."};
    if (kind == TOKEN_ASSIGN)
        return (Words){"Unexpected =", NULL, "To compare two values, write ==."};
    if (kind == TOKEN_COMMA && expects(surprise, TOKEN_NEWLINE))
        return (Words){"Unexpected comma", NULL, "Each argument has its own line, with no comma."};
    if (surprise->before == TOKEN_NUMBER && token_is_name(kind) &&
        surprise->found[-1].end == surprise->found->start)
        return (Words){"Invalid number", NULL, "Put text such as \"30s\" in quotes."};
    if (surprise->before == TOKEN_CLOSE_QUOTE && surprise->found[-1].end == surprise->found->start)
        return (Words){"Text after the string", NULL, "For a quote inside a string, write \\\"."};
    if (expects(surprise, TOKEN_COMMA) && starts_value(kind))
        return (Words){"Missing comma"};
    return (Words){"Extra text after the expression"};
}

static Words choose_words(const Surprise *surprise)
{
    const Token *found = surprise->found;
    const Token *first = surprise->parser->tokens->items + found->statement;
    if (surprise->parser->syntax == SYNTAX_FILE) {
        if (found == first)
            return about_statement_start(surprise);
        if (found == first + 1 || first[1].kind != TOKEN_ASSIGN)
            return about_header(surprise);
    }
    if (surprise->before == TOKEN_DOT)
        return (Words){"Missing attribute name", "A name must follow the dot.",
                       found->kind == TOKEN_OPEN_QUOTE || found->kind == TOKEN_OPEN_BRACKET
                           ? "To look up a key, write a[\"key\"], with no dot."
                           : NULL};
    if (surprise->before == TOKEN_OPEN_DIRECTIVE ||
        (surprise->before == TOKEN_NAME && surprise->around == TOKEN_OPEN_DIRECTIVE &&
         found[-2].kind == TOKEN_OPEN_DIRECTIVE))
        return (Words){"Invalid directive",
                       "The directives are %{if condition}, %{else}, %{endif}, "
                       "%{for item in items} and %{endfor}."};
    if (expects(surprise, TOKEN_NUMBER))
        return about_missing_value(surprise);
    if (expects(surprise, TOKEN_IN) && !expects(surprise, TOKEN_NAME))
        return (Words){"Incomplete for expression", NULL, "It starts with `for item in items`."};
    return about_extra_text(surprise);
}

static void append_expected(GString *text, const Surprise *surprise)
{
    static const char *const words[TOKEN_KIND_COUNT] = {
        [TOKEN_END] = "nothing more",
        [TOKEN_NEWLINE] = "the end of the line",
        [TOKEN_ITEM_NEWLINE] = "a new line",
        [TOKEN_IN] = "`in`",
        [TOKEN_ASSIGN] = "`=`",
        [TOKEN_COMMA] = "a comma",
        [TOKEN_ARROW] = "`=>`",
        [TOKEN_COLON] = "`:`",
        [TOKEN_OPEN_PAREN] = "`(`",
        [TOKEN_CLOSE_OBJECT] = "`}`",
        [TOKEN_CLOSE_PAREN] = "`)`",
        [TOKEN_CLOSE_BRACKET] = "`]`",

    };
    if (expects(surprise, TOKEN_NUMBER) || expects(surprise, TOKEN_NAME)) {
        g_string_append(text, expects(surprise, TOKEN_NUMBER) ? "a value" : "a name");
        return;
    }
    const char *separator = "";
    for (int kind = 0; kind < TOKEN_KIND_COUNT; kind++) {
        const char *word = words[kind];
        if (kind == TOKEN_CLOSE_SEQUENCE)
            word = surprise->around == TOKEN_OPEN_ANGLE ? "`>`" : "`}`";
        if (word && expects(surprise, kind)) {
            g_string_append_printf(text, "%s%s", separator, word);
            separator = " or ";
        }
    }
}

/* Names and numbers are not quoted: in a variable's value they may be a secret. */
static void append_found(GString *text, const Surprise *surprise)
{
    const Token *found = surprise->found;
    if (found->kind == TOKEN_END)
        g_string_append(text, "the end of the text");
    else if (token_is_newline(found->kind))
        g_string_append(text, found->end > found->start ? "the end of the line" : "nothing");
    else if (found->kind == TOKEN_OPEN_QUOTE || found->kind == TOKEN_OPEN_HEREDOC)
        g_string_append(text, "a string");
    else if (found->kind == TOKEN_NAME || found->kind == TOKEN_NUMBER)
        g_string_append_printf(text, "a %s", token_kind_name(found->kind));
    else
        g_string_append_printf(text, "`%.*s`",
                               STR_ARG(token_text(surprise->parser->tokens, found)));
}

/* A newline is best shown where its line ends, and a heredoc by its first characters. */
static Span span_to_show(const Tokens *tokens, const Token *token)
{
    uint32_t end = token_is_newline(token->kind)       ? token->start
                   : token->kind == TOKEN_OPEN_HEREDOC ? token->start + 2
                                                       : token->end;
    return tokens_span(tokens, token->start, end);
}

/* The lexer notices that a bracket was never opened only where it is closed, which may be many
 * lines on. The grammar stumbles nearer to the place, so the error moves there. */
static void place_stray_closer(Tokens *tokens, const Token *found)
{
    for (size_t i = 0; i < tokens->diags.count; i++) {
        Diag *diag = tokens->diags.items[i];
        const Token *stray = token_at(tokens, diag->span.start);
        if (stray->statement != found->statement || strcmp(diag->summary, STRAY_CLOSER) != 0 ||
            source_line_at(tokens->source, stray->start) <=
                source_line_at(tokens->source, found->start))
            continue;
        diag_detail(diag, "An opening bracket seems to be missing here, or just before.");
        diag_related(diag, diag->span, "This closes nothing");
        diag->span = span_to_show(tokens, found);
    }
}

void report_unexpected(Parser *parser, const Token *found, TokenSet expected)
{
    Tokens *tokens = parser->tokens;
    if (parser->syntax == SYNTAX_FILE && tokens->diags.error_count < MAX_SYNTAX_ERRORS)
        place_stray_closer(tokens, found);
    if (token_is_damaged(tokens, found) || tokens->diags.error_count >= MAX_SYNTAX_ERRORS) {
        tokens->items[found->statement].damaged = true;
        return;
    }
    const Token *opener = token_enclosing(tokens, found);
    Surprise surprise = {parser, found, found > tokens->items ? found[-1].kind : TOKEN_NEWLINE,
                         opener ? opener->kind : TOKEN_END, expected};
    Words words = choose_words(&surprise);

    /* What `found` itself opens is not the place of the mistake. */
    const Token *place = opener && opener->kind != TOKEN_OPEN_BLOCK ? opener : found;
    Diag *diag = tokens_error(tokens, place, span_to_show(tokens, found), words.summary);

    g_autoptr(GString) detail = g_string_new(words.detail);
    if (!words.detail) {
        g_string_append(detail, "Expected ");
        append_expected(detail, &surprise);
        g_string_append(detail, ", but found ");
        append_found(detail, &surprise);
        g_string_append_c(detail, '.');
    }
    diag_detail(diag, "%s", detail->str);
    if (words.hint)
        tokens_hint(diag, words.hint, words.fix);
}

void parser_recover(Parser *parser)
{
    const Token *token = parser->next - 1;
    if (parser->syntax != SYNTAX_FILE)
        return;
    if (token->kind == TOKEN_NEWLINE) {
        /* A brace on the line after its header belongs to the same mistake. */
        if (token[1].kind == TOKEN_OPEN_BLOCK)
            parser->tokens->items[token[1].statement].damaged = true;
        return;
    }
    while (token->kind != TOKEN_NEWLINE)
        token = token->kind == TOKEN_OPEN_BLOCK ? token_closer(token) : token + 1;
    parser->next = token;
}
