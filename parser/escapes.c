/* Decodes the text of strings and templates. */
#include "parser/build.h"

static Span text_span(const Parser *parser, const Token *token, size_t start, size_t end)
{
    return tokens_span(parser->tokens, token->start + start, token->start + end);
}

/* Offers the text with each single backslash doubled. */
static void fix_backslashes(const Parser *parser, const Token *token, Diag *diag)
{
    Str raw = token_text(parser->tokens, token);
    g_autoptr(GString) fixed = g_string_new(NULL);
    for (size_t i = 0; i < raw.len; i++) {
        g_string_append_c(fixed, raw.ptr[i]);
        if (raw.ptr[i] != '\\')
            continue;
        bool is_meant = i + 1 < raw.len && (raw.ptr[i + 1] == '\\' || raw.ptr[i + 1] == '"');
        g_string_append_c(fixed, is_meant ? raw.ptr[++i] : '\\');
    }
    diag_fix(diag, token_span(parser->tokens, token), (Str){fixed->str, fixed->len});
}

/* Whether the backslash at `at` follows a drive letter and a colon, and a name comes after it. */
static bool starts_windows_path(Str raw, size_t at)
{
    if (at < 2 || raw.ptr[at - 1] != ':' || at + 2 >= raw.len || !g_ascii_isalnum(raw.ptr[at + 2]))
        return false;
    /* Other single letters are more often a key or a label, as in "x:\tvalue". */
    char drive = raw.ptr[at - 2];
    return ((drive >= 'C' && drive <= 'Z') || (drive >= 'c' && drive <= 'e')) &&
           (at == 2 || !(g_ascii_isalnum(raw.ptr[at - 3]) || raw.ptr[at - 3] == '_'));
}

static void warn_of_windows_path(Parser *parser, const Token *token, size_t at)
{
    Diag *diag = tokens_warning(parser->tokens, token, text_span(parser, token, at, at + 2),
                                "Escape in a Windows path");
    if (!diag)
        return;
    char letter = parser->tokens->text.ptr[token->start + at + 1];
    diag_detail(diag, "In a string, \\%c is %s, not a backslash and a letter.", letter,
                letter == 't'   ? "a tab"
                : letter == 'n' ? "a newline"
                                : "a carriage return");
    diag_hint(diag, "Double each backslash, or use forward slashes.");
    fix_backslashes(parser, token, diag);
}

static void report_escape(Parser *parser, const Token *token, size_t at, const char *detail)
{
    Str raw = token_text(parser->tokens, token);
    size_t end =
        at + 1 < raw.len ? (size_t)(g_utf8_next_char(raw.ptr + at + 1) - raw.ptr) : raw.len;
    Diag *diag =
        tokens_error(parser->tokens, token, text_span(parser, token, at, end), "Invalid escape");
    if (!diag)
        return;
    diag_detail(diag, "%s", detail);
    if (str_starts_with(str_from(raw, at), STR("\\$"))) {
        tokens_hint(diag, "A $ needs no escape. For the text ${, write $${.", NULL);
    } else if (!diag->hint) {
        diag_hint(diag, "For a backslash, write \\\\.");
        fix_backslashes(parser, token, diag);
    }
}

/* Reads \uXXXX or \UXXXXXXXX at `at`. Returns its length, or 0 after an error. */
static size_t read_code_point(Parser *parser, const Token *token, size_t at, gunichar *character)
{
    Str raw = token_text(parser->tokens, token);
    size_t length = raw.ptr[at + 1] == 'u' ? 6 : 10;
    *character = 0;
    for (size_t i = at + 2; i < at + length; i++) {
        if (i >= raw.len || !g_ascii_isxdigit(raw.ptr[i])) {
            report_escape(parser, token, at,
                          "\\u needs four hexadecimal digits after it, and \\U eight.");
            return 0;
        }
        *character = *character << 4 | (gunichar)g_ascii_xdigit_value(raw.ptr[i]);
    }
    if (g_unichar_validate(*character))
        return length;
    report_escape(parser, token, at,
                  "Unicode has no character of that number. Above \\uFFFF, write one \\U escape "
                  "with eight digits, not a pair of surrogates.");
    return 0;
}

/* Writes what the backslash at `at` stands for, and returns how much text that took. */
static size_t decode_backslash(Parser *parser, const Token *token, size_t at, char **out)
{
    static const char letters[] = "nrt\"\\";
    static const char meanings[] = "\n\r\t\"\\";
    Str raw = token_text(parser->tokens, token);
    const char *letter = at + 1 < raw.len ? &raw.ptr[at + 1] : "";
    const char *simple = *letter ? strchr(letters, *letter) : NULL;
    if (simple) {
        if (g_ascii_isalpha(*letter) && starts_windows_path(raw, at))
            warn_of_windows_path(parser, token, at);
        *(*out)++ = meanings[simple - letters];
        return 2;
    }
    if (*letter == 'u' || *letter == 'U') {
        gunichar character;
        size_t length = read_code_point(parser, token, at, &character);
        if (length)
            *out += g_unichar_to_utf8(character, *out);
        return MAX(length, 1);
    }
    report_escape(parser, token, at,
                  "The escapes are \\n, \\r, \\t, \\\", \\\\, \\uXXXX and \\UXXXXXXXX.");
    return 1;
}

/* Whether `rest` starts with $${, %%{ or $$<, whose first character is dropped. */
static bool is_doubled_opener(Str rest, bool prov)
{
    return rest.len >= 3 && (rest.ptr[0] == '$' || rest.ptr[0] == '%') &&
           rest.ptr[1] == rest.ptr[0] &&
           (rest.ptr[2] == '{' || (prov && rest.ptr[0] == '$' && rest.ptr[2] == '<'));
}

static bool may_need_decoding(Str raw)
{
    for (size_t i = 0; i < raw.len; i++) {
        char c = raw.ptr[i];
        if (c == '\\' || c == '\r' ||
            ((c == '$' || c == '%') && is_doubled_opener(str_from(raw, i), true)))
            return true;
    }
    return false;
}

Str decode_text(Parser *parser, const Token *open, const Token *text)
{
    Str raw = token_text(parser->tokens, text);
    if (!may_need_decoding(raw))
        return raw;

    bool prov = parser->tokens->prov;
    bool quoted = open && open->kind == TOKEN_OPEN_QUOTE;
    char *decoded = arena_alloc(parser->arena, raw.len + 1, 1);
    char *out = decoded;
    for (size_t at = 0; at < raw.len;) {
        Str rest = str_from(raw, at);
        if (quoted && rest.ptr[0] == '\\')
            at += decode_backslash(parser, text, at, &out);
        else if (is_doubled_opener(rest, prov) || (prov && open && str_equal(rest, STR("\r\n"))))
            at++;
        else
            *out++ = raw.ptr[at++];
    }
    return (Str){decoded, (size_t)(out - decoded)};
}
