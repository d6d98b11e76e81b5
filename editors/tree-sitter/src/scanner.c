/* The tokens that depend on their place: text, heredoc markers, a newline that ends a statement,
 * and the > that closes $<. */
#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

#include <string.h>

/* In the order of `externals` in grammar.js. */
typedef enum {
    NEWLINE,
    ANGLE_END,
    QUOTED_TEXT,
    HEREDOC_TEXT,
    HEREDOC_START,
    HEREDOC_END,
    NEVER, /* no rule has it, so it is valid only while the parser recovers from an error */
} TokenType;

/* The markers of the open heredocs, innermost last, with a 0 before each. */
typedef struct {
    int32_t markers[TREE_SITTER_SERIALIZATION_BUFFER_SIZE / sizeof(int32_t)];
    unsigned length;
} Scanner;

void *tree_sitter_prov_external_scanner_create(void)
{
    return ts_calloc(1, sizeof(Scanner));
}

void tree_sitter_prov_external_scanner_destroy(void *scanner)
{
    ts_free(scanner);
}

unsigned tree_sitter_prov_external_scanner_serialize(void *payload, char *buffer)
{
    const Scanner *scanner = payload;
    unsigned size = scanner->length * sizeof(int32_t);
    memcpy(buffer, scanner->markers, size);
    return size;
}

void tree_sitter_prov_external_scanner_deserialize(void *payload, const char *buffer, unsigned size)
{
    Scanner *scanner = payload;
    scanner->length = size / sizeof(int32_t);
    if (size)
        memcpy(scanner->markers, buffer, size);
}

static bool take(TSLexer *lexer, int32_t wanted)
{
    if (lexer->lookahead != wanted)
        return false;
    lexer->advance(lexer, false);
    return true;
}

static bool is_blank(int32_t c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static bool is_name_character(int32_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-' || c > 0x7f;
}

static bool found(TSLexer *lexer, TokenType type)
{
    lexer->result_symbol = type;
    return true;
}

static bool opens_after(int32_t sign, int32_t next)
{
    return next == '{' || (sign == '$' && next == '<');
}

/* Whether the $ or % that comes next is text, and not the start of ${, $${ or the like. */
static bool take_sign(TSLexer *lexer)
{
    int32_t sign = lexer->lookahead;
    lexer->advance(lexer, false);
    lexer->mark_end(lexer);
    return !opens_after(sign, lexer->lookahead) &&
           !(take(lexer, sign) && opens_after(sign, lexer->lookahead));
}

/* Up to a sign or one of `stops`, or to the end of the line and with it. */
static bool take_text(TSLexer *lexer, const char *stops, bool has_text)
{
    for (; !lexer->eof(lexer); has_text = true) {
        int32_t c = lexer->lookahead;
        if (c == '$' || c == '%')
            return has_text || take_sign(lexer);
        if (c > 0 && c < 0x80 && strchr(stops, c))
            break;
        lexer->advance(lexer, false);
        if (c == '\n')
            return true;
    }
    return has_text;
}

static bool scan_heredoc_start(Scanner *scanner, TSLexer *lexer)
{
    const unsigned capacity = sizeof scanner->markers / sizeof *scanner->markers;
    unsigned length = scanner->length;
    if (!take(lexer, '<') || !take(lexer, '<') || length == capacity)
        return false;
    take(lexer, '-');
    scanner->markers[length++] = 0;
    for (; is_name_character(lexer->lookahead) && length < capacity; lexer->advance(lexer, false))
        scanner->markers[length++] = lexer->lookahead;
    take(lexer, '\r');
    if (length == scanner->length + 1 || !take(lexer, '\n'))
        return false;
    scanner->length = length;
    return found(lexer, HEREDOC_START);
}

static bool scan_heredoc_line(Scanner *scanner, TSLexer *lexer)
{
    if (scanner->length == 0 || lexer->get_column(lexer) > 0)
        return take_text(lexer, "", false) && found(lexer, HEREDOC_TEXT);

    unsigned start = scanner->length;
    while (scanner->markers[start - 1])
        start--;
    bool has_text = false;
    for (; is_blank(lexer->lookahead); has_text = true)
        lexer->advance(lexer, false);
    unsigned matched = start;
    for (; matched < scanner->length && take(lexer, scanner->markers[matched]); has_text = true)
        matched++;
    while (matched == scanner->length && is_blank(lexer->lookahead))
        lexer->advance(lexer, false);

    if (matched == scanner->length && (lexer->lookahead == '\n' || lexer->eof(lexer))) {
        scanner->length = start - 1;
        return found(lexer, HEREDOC_END);
    }
    return take_text(lexer, "", has_text) && found(lexer, HEREDOC_TEXT);
}

bool tree_sitter_prov_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid)
{
    /* After an error, the end of the line is the best place to go on from. */
    if (valid[NEVER])
        return take(lexer, '\n') && found(lexer, NEWLINE);
    /* A string that is not closed is an error there, and does not run on through the file. */
    if (valid[QUOTED_TEXT] && take(lexer, '\n'))
        return found(lexer, NEWLINE);
    if (valid[QUOTED_TEXT])
        return take_text(lexer, "\"\\\n", false) && found(lexer, QUOTED_TEXT);
    if (valid[HEREDOC_TEXT])
        return scan_heredoc_line(payload, lexer);

    while (is_blank(lexer->lookahead) || (lexer->lookahead == '\n' && !valid[NEWLINE]))
        lexer->advance(lexer, true);
    if (take(lexer, '\n'))
        return found(lexer, NEWLINE);
    if (valid[ANGLE_END] && take(lexer, '>'))
        return found(lexer, ANGLE_END);
    return valid[HEREDOC_START] && scan_heredoc_start(payload, lexer);
}
