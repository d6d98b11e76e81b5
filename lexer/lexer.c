/* Turns the scanner's lexemes into tokens, each by the frame that it stands in. */
#include "lexer/lexer.h"

#include "base/unicode.h"
#include "lexer/frames.h"
#include "lexer/lines.h"

static void shorten(Lexer *lexer, size_t length)
{
    scanner_keep(lexer->scanner, (uint32_t)length);
    lexer->end = lexer->start + (uint32_t)length;
}

static void start_line(Lexer *lexer)
{
    lexer->line = lexer->end;
    lexer->indent = line_indent(lexer->tokens->text, lexer->line);
}

static void on_newline(Lexer *lexer)
{
    while (frame_ends_with_line(lexer))
        frame_pop_unclosed(lexer);
    if (lexer->top->mode == SCAN_LINES) {
        shorten(lexer, 0);
        return;
    }
    if (lexer->guess >= GUESS_BLOCKS)
        frame_push_missing(lexer);

    TokenKind kind = lexer->top->newline;
    if (kind == TOKEN_ITEM_NEWLINE &&
        (lexer->previous == TOKEN_OPEN_OBJECT || lexer->previous == TOKEN_COMMA ||
         lexer->previous == TOKEN_ITEM_NEWLINE))
        kind = TOKEN_BREAK;
    if (kind != TOKEN_BREAK || lexer->trivia)
        emit(lexer, kind);
    start_line(lexer);
}

static void on_invalid(Lexer *lexer)
{
    report_character(lexer->tokens, emit(lexer, TOKEN_INVALID), &lexer->named);
}

static bool closes_heredoc(const Lexer *lexer)
{
    return lexer->top->kind == TOKEN_OPEN_HEREDOC && lexer->start == lexer->line &&
           (str_ends_with(lexeme(lexer), STR("\n")) || lexer->end == lexer->tokens->text.len) &&
           str_equal(str_trim(lexeme(lexer)), lexer->top->marker);
}

static void on_text(Lexer *lexer)
{
    Str text = lexeme(lexer);
    bool ends_line = text.ptr[text.len - 1] == '\n';
    if (closes_heredoc(lexer)) {
        shorten(lexer, text.len - ends_line - str_ends_with(text, STR("\r\n")));
        frame_pop(lexer, lexer->end);
        return;
    }

    if (!lexer->is_utf8 && !unicode_is_valid(text))
        on_invalid(lexer);
    else if (lexer->previous == TOKEN_TEXT && lexer->start != lexer->line)
        lexer->tokens->items[lexer->tokens->count - 1].end = lexer->end;
    else
        emit(lexer, TOKEN_TEXT);
    if (ends_line)
        start_line(lexer);
}

static void on_heredoc(Lexer *lexer, bool well_formed)
{
    Str marker = heredoc_marker(lexeme(lexer));
    Str line = str_trim(lexeme(lexer));
    const Token *opener = emit(lexer, TOKEN_OPEN_HEREDOC);
    if (!well_formed || marker.ptr + marker.len != line.ptr + line.len) {
        Span span = tokens_span(lexer->tokens, lexer->start, lexer->start + line.len);
        Diag *diag = tokens_error(lexer->tokens, opener, span, "Invalid start of a heredoc");
        if (diag)
            diag_detail(diag, "Write <<NAME or <<-NAME, with no quotes or spaces, and with nothing "
                              "after it on its line, not even a space.");
    }
    frame_push(lexer, opener);
    lexer->top->marker = marker;
    start_line(lexer);
}

/* Where a value must start, <EOT is no comparison. */
static void on_short_heredoc(Lexer *lexer)
{
    TokenKind previous = lexer->previous;
    if (previous == TOKEN_ASSIGN || previous == TOKEN_COMMA || token_opens(previous)) {
        on_heredoc(lexer, false);
        return;
    }
    shorten(lexer, 1);
    emit(lexer, TOKEN_LESS);
}

static void on_unicode_name(Lexer *lexer)
{
    Str text = lexeme(lexer);
    size_t length = identifier_length(text);
    if (length == text.len) {
        emit(lexer, TOKEN_NAME);
        return;
    }
    /* All that was matched is dropped: giving the rest back would take quadratic time. */
    Str rest = str_from(text, length);
    unicode_next(&rest);
    lexer->start += (uint32_t)length;
    lexer->end -= (uint32_t)rest.len;
    on_invalid(lexer);
}

static void on_greater(Lexer *lexer, TokenKind kind)
{
    if (lexer->top->kind != TOKEN_OPEN_ANGLE) {
        emit(lexer, kind);
        return;
    }
    shorten(lexer, 1);
    const Frame *frame = lexer->top;
    const Token *closer = frame_pop(lexer, lexer->end);
    warn_of_comparison(lexer->tokens, opener_of(lexer, frame), closer);
}

static void on_comment(Lexer *lexer)
{
    Str text = lexeme(lexer);
    if (!str_starts_with(text, STR("/*"))) {
        /* In a file whose lines end with CR alone, one comment would hide all the rest. */
        const char *inner = memchr(text.ptr, '\r', str_trim(text).len);
        if (inner) {
            uint32_t at = lexer->start + (uint32_t)(inner - text.ptr);
            report_character(lexer->tokens, add(lexer, TOKEN_INVALID, at, at + 1), &lexer->named);
            return;
        }
        if (str_ends_with(text, STR("\r")) && lexer->end < lexer->tokens->text.len)
            shorten(lexer, text.len - 1);
    }
    if (lexer->trivia)
        emit(lexer, TOKEN_COMMENT);
}

/* In a shell's ${#a} or ${a//b/c}, what reads as a comment would hide the closing brace. Such a
 * comment is valid, so it is doubted only in a text whose brackets have failed to pair up. */
static bool is_false_comment(const Lexer *lexer, int kind)
{
    return (kind == TOKEN_COMMENT || kind == LEXEME_ENDLESS_COMMENT) &&
           lexer->guess >= GUESS_COMMENTS && lexer->top->kind == TOKEN_OPEN_INTERPOLATION &&
           lexer->top->line == lexer->line &&
           !g_ascii_isspace(lexer->tokens->text.ptr[lexer->start - 1]);
}

static void on_false_comment(Lexer *lexer)
{
    Str rest = str_from(lexer->tokens->text, lexer->start), line;
    str_next(&rest, '\n', &line);
    shorten(lexer, MIN(str_find(line, STR("}")), lexeme(lexer).len));
    report_token(lexer->tokens, emit(lexer, TOKEN_INVALID), "Comment in an interpolation",
                 "This starts a comment, which hides the closing }.");
}

static bool starts_merge_conflict(const Lexer *lexer)
{
    return lexer->start == lexer->line &&
           str_starts_with(str_from(lexer->tokens->text, lexer->start), STR("<<<<<<<"));
}

static void on_lexeme(Lexer *lexer, int kind)
{
    if (is_false_comment(lexer, kind)) {
        on_false_comment(lexer);
        return;
    }
    switch (kind) {
    case TOKEN_NEWLINE:
        on_newline(lexer);
        break;
    case TOKEN_COMMENT:
        on_comment(lexer);
        break;
    case LEXEME_ENDLESS_COMMENT:
        lexer->tokens->unfinished = lexer->tokens->diags.error_count == 0;
        stop(lexer, emit(lexer, TOKEN_INVALID), "Unclosed comment", "This /* has no matching */.");
        break;
    case TOKEN_INVALID:
        on_invalid(lexer);
        break;
    case LEXEME_UNICODE_NAME:
        on_unicode_name(lexer);
        break;
    case TOKEN_TEXT:
        on_text(lexer);
        break;
    case TOKEN_ASSIGN:
        lexer->assigned = true;
        emit(lexer, kind);
        break;
    case TOKEN_FOR:
        if (lexer->previous == TOKEN_OPEN_OBJECT)
            lexer->top->newline = TOKEN_BREAK;
        emit(lexer, kind);
        break;
    case LEXEME_SHORT_HEREDOC:
        on_short_heredoc(lexer);
        break;
    case TOKEN_LESS:
        if (starts_merge_conflict(lexer))
            stop(lexer, emit(lexer, TOKEN_INVALID), "Unresolved merge conflict",
                 "Keep one side of it, and remove the lines of <, = and >.");
        else
            emit(lexer, kind);
        break;
    case TOKEN_GREATER:
    case TOKEN_GREATER_EQUAL:
        on_greater(lexer, kind);
        break;
    case TOKEN_OPEN_HEREDOC:
    case LEXEME_BAD_HEREDOC:
        on_heredoc(lexer, kind == TOKEN_OPEN_HEREDOC);
        break;
    case TOKEN_CLOSE_QUOTE:
        frame_pop(lexer, lexer->end);
        break;
    default:
        if (kind == TOKEN_OPEN_OBJECT && in_header(lexer))
            frame_push(lexer, emit(lexer, TOKEN_OPEN_BLOCK));
        else if (kind == TOKEN_OPEN_ANGLE && !lexer->tokens->prov)
            on_text(lexer);
        else if (token_opens(kind))
            frame_push(lexer, emit(lexer, kind));
        else if (token_closes(kind))
            frame_close(lexer);
        else
            emit(lexer, kind);
    }
}

static void scan(Lexer *lexer)
{
    /* Trimmed, so that fmt cannot change the verdict by removing an indent. */
    if (unicode_is_utf16(str_trim(str_from(lexer->tokens->text, lexer->end))))
        stop(lexer, imply(lexer, TOKEN_INVALID), "Text is UTF-16, not UTF-8",
             "Save the file as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8");

    while (!lexer->stopped) {
        int kind = scanner_next(lexer->scanner, lexer->top->mode, &lexer->start, &lexer->end);
        if (kind == TOKEN_END) {
            lexer->end = (uint32_t)lexer->tokens->text.len;
            break;
        }
        on_lexeme(lexer, kind);
        if (lexer->tokens->count > MAX_TOKENS) {
            g_autofree char *detail =
                g_strdup_printf("A file may hold at most %d tokens.", MAX_TOKENS);
            stop(lexer, emit(lexer, TOKEN_INVALID), "File is too large", detail);
        }
    }
}

static void finish(Lexer *lexer)
{
    Tokens *tokens = lexer->tokens;
    lexer->start = lexer->end;
    if (lexer->top > lexer->frames && tokens->diags.error_count == 0)
        tokens->unfinished = lexer->top->kind != TOKEN_OPEN_QUOTE && !lexer->top->in_angle;
    while (lexer->top > lexer->frames && lexer->top->kind != TOKEN_OPEN_HEREDOC)
        frame_pop_unclosed(lexer);
    /* The closers of what surrounds a heredoc have become its text, so it is the one mistake. */
    size_t repairs = lexer->repairs + (lexer->top > lexer->frames);
    for (; lexer->top > lexer->frames; lexer->stopped = true)
        frame_pop_unclosed(lexer);
    lexer->repairs = repairs;
    if (lexer->top->newline == TOKEN_NEWLINE)
        end_statement(lexer);
    imply(lexer, TOKEN_END);
}

/* Returns how many brackets it had to add or drop. */
static size_t run(Tokens *tokens, Syntax syntax, bool trivia, Guess guess)
{
    Arena *arena = arena_new();
    uint32_t start = (uint32_t)unicode_bom_length(tokens->text);
    Frame frames[MAX_NESTING + 2];
    frames[0] = (Frame){
        .kind = TOKEN_END,
        .mode = syntax == SYNTAX_TEMPLATE ? SCAN_LINES : SCAN_CODE,
        .newline = syntax == SYNTAX_FILE ? TOKEN_NEWLINE : TOKEN_BREAK,
    };
    Lexer lexer = {
        .tokens = tokens,
        .capacity = (uint32_t)MIN(tokens->text.len / 3 + 16, MAX_TOKENS),
        .scanner = scanner_new(arena, tokens->text, start),
        .trivia = trivia,
        .guess = guess,
        .is_utf8 = unicode_is_valid(tokens->text),
        .start = start,
        .end = start,
        .previous = TOKEN_NEWLINE,
        .frames = frames,
        .top = frames,
    };
    tokens_reserve(tokens, lexer.capacity);
    start_line(&lexer);
    scan(&lexer);
    finish(&lexer);
    arena_free(arena);
    return lexer.repairs;
}

/* Counting brackets finds that one is missing, but not where: a block that lacks its brace adopts
 * all those after it. So each guess is tried, and kept unless it makes matters worse. */
void lexer_run(Tokens *tokens, Syntax syntax, bool trivia)
{
    const Tokens blank = *tokens;
    size_t repairs = run(tokens, syntax, trivia, GUESS_NOTHING);
    if (syntax == SYNTAX_EXPRESSION)
        return;

    for (Guess guess = GUESS_COMMENTS; repairs > 0 && guess <= GUESS_BY_INDENT; guess++) {
        Tokens other = blank;
        size_t needed = run(&other, syntax, trivia, guess);
        if (needed <= repairs) {
            repairs = needed;
            diags_clear(&tokens->diags);
            diags_append(&tokens->diags, &other.diags);
            g_free(tokens->items);
            tokens->items = g_steal_pointer(&other.items);
            tokens->count = other.count;
        }
        tokens_clear(&other);
    }
}
