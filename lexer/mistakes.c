#include "lexer/mistakes.h"

#include "base/unicode.h"
#include "lexer/lexer.h"

void report_token(Tokens *tokens, const Token *token, const char *summary, const char *detail)
{
    Diag *diag = tokens_error(tokens, token, token_span(tokens, token), summary);
    if (diag)
        diag_detail(diag, "%s", detail);
}

static Diag *report_once(Tokens *tokens, const Token *token, Span span, bool *named,
                         const char *summary)
{
    if (*named) {
        tokens->items[token->statement].damaged = true;
        return NULL;
    }
    Diag *diag = tokens_error(tokens, token, span, summary);
    *named = diag != NULL;
    return diag;
}

static void report_encoding(Tokens *tokens, const Token *token, size_t offset, NamedCauses *named)
{
    Diag *diag = report_once(tokens, token, tokens_span(tokens, offset, offset + 1),
                             &named->encoding, "Text is not UTF-8");
    if (!diag)
        return;
    diag_detail(diag,
                "The byte 0x%02X is not valid in UTF-8. The file was probably saved as Latin-1 or "
                "Windows-1252.",
                (unsigned char)tokens->text.ptr[offset]);
    tokens_hint(diag, "Save it as UTF-8, or convert it with: iconv -f WINDOWS-1252 -t UTF-8", NULL);
}

static void report_single_quotes(Tokens *tokens, const Token *token)
{
    Diag *diag = tokens_error(tokens, token, token_span(tokens, token), "Single quotes");
    if (!diag)
        return;
    diag_detail(diag, "A string is written in double quotes.");
    Str text = token_text(tokens, token);
    if (text.len < 2)
        return;
    g_autoptr(GString) fixed = g_string_new("\"");
    for (size_t i = 1; i + 1 < text.len; i++) {
        if (text.ptr[i] == '"' || text.ptr[i] == '\\')
            g_string_append_c(fixed, '\\');
        g_string_append_c(fixed, text.ptr[i]);
    }
    g_string_append_c(fixed, '"');
    tokens_hint(diag, "Write \"...\" instead of '...'.", fixed->str);
}

static const char *character_advice(uint32_t character)
{
    switch (character) {
    case ';':
        return "An argument ends with its line; no semicolon is needed.";
    case '&':
        return "The operator \"and\" is written &&.";
    case '|':
        return "The operator \"or\" is written ||.";
    case '^':
        return "For a power, use pow(base, exponent).";
    case '`':
        return "Write a string in double quotes, or over several lines as a heredoc.";
    case '$':
        return "${...} belongs inside a string. Elsewhere write the expression alone: var.name.";
    case '~':
        return "A ~ that strips white space must touch its brace: ${~ and ~}.";
    case '\\':
        return "To continue an expression on the next line, put it in parentheses.";
    case 0x2013:
    case 0x2014:
    case 0x2212:
        return "This is a typographic dash. Write a plain - instead.";
    default:
        return NULL;
    }
}

static const char *closer_text(TokenKind opener)
{
    return opener == TOKEN_OPEN_PAREN     ? ")"
           : opener == TOKEN_OPEN_BRACKET ? "]"
           : opener == TOKEN_OPEN_ANGLE   ? ">"
                                          : "}";
}

/* Where a closer was forgotten, the rest of the string is read as an expression. */
static bool explain_open_sequence(const Tokens *tokens, const Token *token, Diag *diag)
{
    const Token *opener = token_enclosing(tokens, token);
    if (!opener || !token_opens_sequence(opener->kind))
        return false;
    const char *closer = closer_text(opener->kind);
    Str rest = str_from(tokens->text, token->end), line = STR("");
    str_next(&rest, '\n', &line);
    if (str_find(line, str_of(closer)) != STR_NOT_FOUND)
        return false;
    diag_detail(diag, "%s The %.2s before it has no matching %s on this line.", diag->detail,
                tokens->text.ptr + opener->start, closer);
    return true;
}

static void report_other_character(Tokens *tokens, const Token *token, uint32_t character)
{
    Diag *diag = tokens_error(tokens, token, token_span(tokens, token), "Invalid character");
    if (!diag)
        return;
    if (g_unichar_isgraph(character))
        diag_detail(diag, "The character %.*s has no meaning outside a string.",
                    STR_ARG(token_text(tokens, token)));
    else
        diag_detail(diag, "The invisible character U+%04X has no meaning outside a string.",
                    character);
    if (!explain_open_sequence(tokens, token, diag) && character_advice(character))
        tokens_hint(diag, character_advice(character), NULL);
}

static bool is_odd_space(uint32_t character)
{
    return character > 0x7f && (g_unichar_isspace(character) || character == 0x200b ||
                                character == 0x2060 || character == 0xfeff);
}

void report_character(Tokens *tokens, const Token *token, NamedCauses *named)
{
    Str text = token_text(tokens, token);
    Span span = token_span(tokens, token);
    size_t valid = unicode_valid_length(text);
    uint32_t character = unicode_next(&text);
    Diag *diag = NULL;

    if (token->start + valid < token->end) {
        report_encoding(tokens, token, token->start + valid, named);
    } else if (character == '\'') {
        report_single_quotes(tokens, token);
    } else if (character >= 0x2018 && character <= 0x201f) {
        if ((diag = report_once(tokens, token, span, &named->curly_quotes, "Curly quotes"))) {
            diag_detail(diag, "These are the \"smart quotes\" of a word processor or a web page.");
            tokens_hint(diag, "Replace each in this file with a straight double quote: \".", NULL);
        }
    } else if (is_odd_space(character)) {
        if ((diag = report_once(tokens, token, span, &named->odd_spaces, "Invalid space"))) {
            diag_detail(diag, "This is %s (U+%04X), as text copied from a web page often has.",
                        g_unichar_iszerowidth(character)           ? "a zero-width space"
                        : character == 0xa0 || character == 0x202f ? "a no-break space"
                                                                   : "a typographic space",
                        character);
            tokens_hint(diag, "Replace each in this file with a plain space.", " ");
        }
    } else if (character == '\r') {
        if ((diag = report_once(tokens, token, span, &named->carriage_returns, "Invalid newline")))
            diag_detail(diag, "A carriage return (CR) stands alone. Lines end with LF or CRLF.");
    } else {
        report_other_character(tokens, token, character);
    }
}

Str heredoc_marker(Str opener)
{
    while (opener.len && strchr("<-~ \t'\"", opener.ptr[0]))
        opener = str_from(opener, 1);
    return str_slice(opener, 0, identifier_length(opener));
}

static void report_unclosed_heredoc(Tokens *tokens, const Token *opener)
{
    Str text = str_trim(token_text(tokens, opener));
    Span span = tokens_span(tokens, opener->start, opener->start + text.len);
    Diag *diag = tokens_error(tokens, opener, span, "Unclosed heredoc");
    if (!diag)
        return;
    Str marker = heredoc_marker(text);
    diag_detail(diag, "No later line holds %.*s and nothing else.", STR_ARG(marker));
    Str rest = str_from(tokens->text, opener->end);
    for (Str line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (str_starts_with(line, marker)) {
            size_t start = (size_t)(line.ptr - tokens->text.ptr);
            diag_related(diag, tokens_span(tokens, start, start + line.len),
                         "Move what follows the marker to the next line");
            return;
        }
    }
}

static void report_unclosed_string(Tokens *tokens, const Token *opener)
{
    Diag *diag = tokens_error(tokens, opener, token_span(tokens, opener), "Unclosed string");
    if (!diag)
        return;
    diag_detail(diag, "The string that starts here has no closing quote on its line.");
    Str rest = str_from(tokens->text, opener->end);
    Str line = STR("");
    str_next(&rest, '\n', &line);
    if (str_find(line, STR("\u201d")) != STR_NOT_FOUND)
        tokens_hint(diag, "A curly \"smart quote\" does not end a string. Write \".", NULL);
    else if (str_ends_with(str_trim(line), STR("\\\"")))
        tokens_hint(diag, "\\\" is a quote inside the string. For a backslash, write \\\\.", NULL);
    else
        tokens_hint(diag, "Add the quote. For several lines, write \\n or use a heredoc.", NULL);
}

void report_unclosed(Tokens *tokens, const Token *opener)
{
    static const char *const summaries[TOKEN_KIND_COUNT] = {
        [TOKEN_OPEN_BLOCK] = "Unclosed block",
        [TOKEN_OPEN_OBJECT] = "Unclosed object",
        [TOKEN_OPEN_PAREN] = "Unclosed parenthesis",
        [TOKEN_OPEN_BRACKET] = "Unclosed bracket",
        [TOKEN_OPEN_INTERPOLATION] = "Unclosed interpolation",
        [TOKEN_OPEN_DIRECTIVE] = "Unclosed directive",
        [TOKEN_OPEN_ANGLE] = "Unclosed interpolation",
    };
    if (opener->kind == TOKEN_OPEN_HEREDOC) {
        report_unclosed_heredoc(tokens, opener);
    } else if (opener->kind == TOKEN_OPEN_QUOTE) {
        report_unclosed_string(tokens, opener);
    } else {
        Diag *diag =
            tokens_error(tokens, opener, token_span(tokens, opener), summaries[opener->kind]);
        if (diag)
            diag_detail(diag, "This %.*s has no matching %s%s.",
                        STR_ARG(token_text(tokens, opener)), closer_text(opener->kind),
                        opener->kind == TOKEN_OPEN_ANGLE ? " on its line" : "");
    }
}

void report_missing_opener(Tokens *tokens, const Token *opener)
{
    TokenKind kind = opener->kind;
    Diag *diag = tokens_error(tokens, opener, token_span(tokens, opener),
                              kind == TOKEN_OPEN_PAREN     ? "Missing parenthesis"
                              : kind == TOKEN_OPEN_BRACKET ? "Missing bracket"
                                                           : "Missing brace");
    if (diag && kind == TOKEN_OPEN_BLOCK)
        diag_detail(diag, "A block's header ends with {.");
    else if (diag)
        diag_detail(diag,
                    "The lines indented under this one end with a %s that nothing here opens.",
                    closer_text(kind));
}

void report_stray_closer(Tokens *tokens, const Token *closer, const Token *opener)
{
    Diag *diag = tokens_error(tokens, closer, token_span(tokens, closer), STRAY_CLOSER);
    if (!diag)
        return;
    Str text = token_text(tokens, closer);
    if (!opener || opener->kind == TOKEN_OPEN_BLOCK) {
        diag_detail(diag, "This %.*s closes nothing.", STR_ARG(text));
        return;
    }
    diag_detail(diag, "This %.*s does not match the %.*s before it, which needs %s.", STR_ARG(text),
                STR_ARG(token_text(tokens, opener)), closer_text(opener->kind));
}

/* Nobody pads one side only, so `$<a >` is the start of a comparison. */
void warn_of_comparison(Tokens *tokens, const Token *opener, const Token *closer)
{
    const char *text = tokens->text.ptr;
    if (!g_ascii_isspace(text[closer->start - 1]) || g_ascii_isspace(text[opener->end]))
        return;
    Diag *diag = tokens_warning(tokens, opener, tokens_span(tokens, opener->start, closer->end),
                                "Interpolation ends at the first >");
    if (!diag)
        return;
    diag_detail(diag, "This > closes the $<, and what follows it is text.");
    diag_hint(diag, "For a comparison, add parentheses: $<(a > b)>. For the text $<, write $$<.");
    diag_fix(diag, token_span(tokens, opener), STR("$$<"));
}
