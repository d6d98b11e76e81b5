/* Follows the nesting with one stack of frames. The top frame chooses the scanner's mode and says
 * whether a newline means something. What a text leaves open is closed here, with an error, so the
 * parser only ever sees balanced brackets. */
#include "lexer/lexer.h"

#include "base/unicode.h"
#include "lexer/lines.h"
#include "lexer/mistakes.h"
#include "lexer/scanner.h"

typedef struct {
    TokenKind kind; /* of the opener; TOKEN_END for the text as a whole */
    ScanMode mode;
    TokenKind newline; /* what a newline is here */
    bool in_angle;
    uint32_t opener;
    uint32_t line;   /* the offset of the opener's line */
    uint32_t indent; /* of that line */
    Str marker;      /* of a heredoc */
} Frame;

/* How far to guess at what a text with unpaired brackets means. Each includes those before it. */
typedef enum {
    GUESS_NOTHING,
    GUESS_COMMENTS,  /* a comment inside ${...} may be a shell's text */
    GUESS_BY_INDENT, /* a frame ends where the indentation says so */
} Guess;

typedef struct {
    Tokens *tokens;
    uint32_t capacity;
    Scanner *scanner;
    bool trivia;
    Guess guess;
    bool is_utf8;
    size_t repairs; /* brackets that were added or dropped */
    bool stopped;
    NamedCauses named;

    uint32_t start, end; /* of the current lexeme */
    uint32_t line, indent;
    TokenKind previous; /* trivia aside */
    uint32_t statement;
    bool assigned; /* the statement has had its `=` */

    Frame *frames;
    Frame *top;
} Lexer;

static inline Token *add(Lexer *lexer, TokenKind kind, uint32_t start, uint32_t end)
{
    Tokens *tokens = lexer->tokens;
    if (tokens->count == lexer->capacity) {
        lexer->capacity *= 2;
        tokens_reserve(tokens, lexer->capacity);
    }
    Token *token = &tokens->items[tokens->count++];
    *token = (Token){(uint8_t)kind, lexer->top->in_angle, false, lexer->statement, start, end};
    if (kind != TOKEN_COMMENT && kind != TOKEN_BREAK)
        lexer->previous = kind;
    if (kind == TOKEN_NEWLINE || kind == TOKEN_OPEN_BLOCK) {
        lexer->statement = tokens->count;
        lexer->assigned = false;
    }
    return token;
}

static Token *emit(Lexer *lexer, TokenKind kind)
{
    return add(lexer, kind, lexer->start, lexer->end);
}

/* Adds a token that the text lacks, just before the current lexeme. */
static Token *imply(Lexer *lexer, TokenKind kind)
{
    return add(lexer, kind, lexer->start, lexer->start);
}

static Str lexeme(const Lexer *lexer)
{
    return str_slice(lexer->tokens->text, lexer->start, lexer->end);
}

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

static const Token *opener_of(const Lexer *lexer, const Frame *frame)
{
    return frame == lexer->frames ? NULL : &lexer->tokens->items[frame->opener];
}

/* Reports what leaves the rest of the text unreadable. */
static void stop(Lexer *lexer, const Token *token, const char *summary, const char *detail)
{
    report_token(lexer->tokens, token, summary, detail);
    lexer->stopped = true;
}

static void push(Lexer *lexer, const Token *opener)
{
    TokenKind kind = opener->kind;
    Frame *frame = ++lexer->top;
    *frame = (Frame){
        .kind = kind,
        .mode = kind == TOKEN_OPEN_QUOTE     ? SCAN_QUOTED
                : kind == TOKEN_OPEN_HEREDOC ? SCAN_LINES
                                             : SCAN_CODE,
        .newline = kind == TOKEN_OPEN_BLOCK    ? TOKEN_NEWLINE
                   : kind == TOKEN_OPEN_OBJECT ? TOKEN_ITEM_NEWLINE
                                               : TOKEN_BREAK,
        .in_angle = kind == TOKEN_OPEN_ANGLE || frame[-1].in_angle,
        .opener = lexer->tokens->count - 1,
        .line = lexer->line,
        .indent = lexer->indent,
    };
    if (frame - lexer->frames > MAX_NESTING) {
        g_autofree char *detail = g_strdup_printf(
            "Blocks, brackets and strings may be nested at most %d deep.", MAX_NESTING);
        stop(lexer, opener, "Nesting is too deep", detail);
    }
}

static TokenKind closer_of(TokenKind opener)
{
    return token_opens_sequence(opener) ? TOKEN_CLOSE_SEQUENCE
                                        : opener + (TOKEN_CLOSE_BLOCK - TOKEN_OPEN_BLOCK);
}

/* Whether a brace here would start a block. */
static bool in_header(const Lexer *lexer)
{
    return lexer->top->newline == TOKEN_NEWLINE && !lexer->assigned;
}

static void end_statement(Lexer *lexer)
{
    if (lexer->previous != TOKEN_NEWLINE)
        imply(lexer, TOKEN_NEWLINE);
}

/* Closes the top frame with the current lexeme up to `end`. */
static Token *pop(Lexer *lexer, uint32_t end)
{
    const Frame *frame = lexer->top;
    if (frame->kind == TOKEN_OPEN_BLOCK) {
        end_statement(lexer);
        lexer->statement = opener_of(lexer, frame)->statement;
    }
    /* After `}, {`, the new frame is as deep as the one that it follows. */
    lexer->indent = MIN(lexer->indent, frame->indent);
    lexer->top--;
    return add(lexer, closer_of(frame->kind), lexer->start, end);
}

static void pop_unclosed(Lexer *lexer)
{
    const Frame *frame = lexer->top;
    /* In "${a", the second quote was meant to end the string, not to start another. */
    if (frame->kind == TOKEN_OPEN_QUOTE && token_opens_sequence(frame[-1].kind) &&
        frame[-1].line == frame->line)
        frame--;

    /* An error on the opener's line, such as an unclosed string, may have swallowed the closer. */
    const Token *opener = opener_of(lexer, frame);
    bool explained = frame->kind == TOKEN_OPEN_BLOCK && frame->opener + 1 < lexer->tokens->count &&
                     opener[1].damaged;
    if (lexer->stopped || explained)
        lexer->tokens->items[opener->statement].damaged = true;
    else
        report_unclosed(lexer->tokens, opener);

    lexer->repairs++;
    while (lexer->top >= frame)
        pop(lexer, lexer->start);
}

static bool is_closed_by(const Frame *frame, char closer)
{
    if (frame->kind == TOKEN_OPEN_PAREN)
        return closer == ')';
    if (frame->kind == TOKEN_OPEN_BRACKET)
        return closer == ']';
    if (frame->kind == TOKEN_OPEN_INTERPOLATION || frame->kind == TOKEN_OPEN_DIRECTIVE)
        return closer == '}' || closer == '~';
    return closer == '}' && (frame->kind == TOKEN_OPEN_BLOCK || frame->kind == TOKEN_OPEN_OBJECT);
}

static bool closes_later(const Lexer *lexer, const Frame *frame)
{
    return is_closed_by(frame,
                        lines_indented(lexer->tokens->text, lexer->line, frame->indent).closer);
}

/* Whether the current lexeme plausibly closes `frame`, which began on an earlier line. */
static bool may_close_from_afar(const Lexer *lexer, const Frame *frame)
{
    if (lexer->start <= lexer->line + lexer->indent)
        return true;
    if (lexer->guess < GUESS_BY_INDENT)
        return frame == lexer->top;
    /* A block's brace starts its line, and what is indented under an opener is still inside. */
    if (frame->kind == TOKEN_OPEN_BLOCK)
        return false;
    return lexer->indent <= frame->indent ? frame == lexer->top || frame[1].line == frame->line
                                          : frame == lexer->top && !closes_later(lexer, frame);
}

/* The frame that the current lexeme plausibly closes, or NULL. */
static const Frame *frame_closed_here(const Lexer *lexer)
{
    for (const Frame *frame = lexer->top; frame->mode == SCAN_CODE; frame--) {
        if (is_closed_by(frame, lexeme(lexer).ptr[0]))
            return frame->line == lexer->line || may_close_from_afar(lexer, frame) ? frame : NULL;
        if (frame->newline == TOKEN_NEWLINE || frame == lexer->frames)
            break;
    }
    return NULL;
}

/* Terraform reads the * and ] of [*] by the newline rule of what surrounds them. */
static void check_splat(Lexer *lexer)
{
    const Frame *frame = lexer->top;
    const Token *opener = opener_of(lexer, frame);
    if (frame->line != lexer->line && frame[-1].newline != TOKEN_BREAK)
        report_token(lexer->tokens, opener, "Broken splat", "Write [*] on one line.");
}

/* Whether the top frame began on this line, and nothing on the rest of it will close it. */
static bool is_mistyped_closer(const Lexer *lexer)
{
    const Frame *frame = lexer->top;
    if (frame == lexer->frames || frame->kind == TOKEN_OPEN_BLOCK || frame->line != lexer->line)
        return false;
    Str text = lexer->tokens->text;
    for (size_t i = lexer->end; i < text.len && text.ptr[i] != '\n'; i++) {
        if (is_closed_by(frame, text.ptr[i]))
            return false;
    }
    return true;
}

static void on_closer(Lexer *lexer)
{
    const Frame *frame = frame_closed_here(lexer);
    if (frame) {
        while (lexer->top > frame)
            pop_unclosed(lexer);
        if (frame->kind == TOKEN_OPEN_BRACKET && lexer->previous == TOKEN_STAR)
            check_splat(lexer);
        pop(lexer, lexer->end);
        return;
    }

    lexer->repairs++;
    frame = lexer->top;
    const Token *closer = emit(lexer, TOKEN_INVALID);
    bool replaces = !token_is_damaged(lexer->tokens, closer) && is_mistyped_closer(lexer);
    report_stray_closer(lexer->tokens, closer, opener_of(lexer, frame));
    if (replaces) {
        lexer->start = lexer->end;
        pop(lexer, lexer->end);
    }
}

static bool frame_ends_with_line(const Lexer *lexer)
{
    const Frame *frame = lexer->top;
    if (frame->kind == TOKEN_OPEN_QUOTE || frame->kind == TOKEN_OPEN_ANGLE)
        return true;
    if (lexer->guess < GUESS_BY_INDENT || frame == lexer->frames || frame->mode != SCAN_CODE)
        return false;
    LineStart next = line_start(lexer->tokens->text, lexer->end);
    if (!next.lead || next.indent != frame->indent)
        return next.lead && next.indent < frame->indent;
    return !is_closed_by(frame, next.lead) &&
           !(frame[-1].indent == next.indent && strchr(")]}", next.lead));
}

/* What the line that ends here should have opened, to judge by the lines indented under it and by
 * the bracket that follows them. TOKEN_END if nothing. */
static TokenKind missing_opener(const Lexer *lexer)
{
    TokenKind previous = lexer->previous;
    if (token_is_newline(previous) || !line_start(lexer->tokens->text, lexer->line).lead)
        return TOKEN_END;
    Indented under = lines_indented(lexer->tokens->text, lexer->end, lexer->indent);
    if (under.present && in_header(lexer) && (!under.closer || under.closer == '}') &&
        (previous == TOKEN_NAME || previous == TOKEN_CLOSE_QUOTE))
        return TOKEN_OPEN_BLOCK;
    if (!under.closer ||
        (lexer->top->indent == lexer->indent && is_closed_by(lexer->top, under.closer)))
        return TOKEN_END;
    return under.closer == '}'   ? TOKEN_OPEN_OBJECT
           : under.closer == ']' ? TOKEN_OPEN_BRACKET
                                 : TOKEN_OPEN_PAREN;
}

static void on_newline(Lexer *lexer)
{
    while (frame_ends_with_line(lexer))
        pop_unclosed(lexer);
    if (lexer->top->mode == SCAN_LINES) {
        shorten(lexer, 0);
        return;
    }
    TokenKind missing = lexer->guess == GUESS_BY_INDENT ? missing_opener(lexer) : TOKEN_END;
    if (missing != TOKEN_END) {
        const Token *opener = imply(lexer, missing);
        report_missing_opener(lexer->tokens, opener);
        push(lexer, opener);
        lexer->repairs++;
    }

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
        pop(lexer, lexer->end);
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
    push(lexer, opener);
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
    const Token *closer = pop(lexer, lexer->end);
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
        pop(lexer, lexer->end);
        break;
    default:
        if (kind == TOKEN_OPEN_OBJECT && in_header(lexer))
            push(lexer, emit(lexer, TOKEN_OPEN_BLOCK));
        else if (kind == TOKEN_OPEN_ANGLE && !lexer->tokens->prov)
            on_text(lexer);
        else if (token_opens(kind))
            push(lexer, emit(lexer, kind));
        else if (token_closes(kind))
            on_closer(lexer);
        else
            emit(lexer, kind);
    }
}

static void scan(Lexer *lexer)
{
    if (unicode_is_utf16(str_from(lexer->tokens->text, lexer->end)))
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
    while (lexer->top > lexer->frames) {
        /* The closers of what surrounds a heredoc have become its text. */
        bool swallowed = lexer->top->kind == TOKEN_OPEN_HEREDOC;
        pop_unclosed(lexer);
        lexer->stopped |= swallowed;
    }
    if (lexer->top->newline == TOKEN_NEWLINE)
        end_statement(lexer);
    imply(lexer, TOKEN_END);
}

/* Returns how many brackets it had to add or drop. */
static size_t run(Tokens *tokens, Syntax syntax, bool trivia, Guess guess)
{
    Arena *arena = arena_new();
    uint32_t start = str_starts_with(tokens->text, STR("\xef\xbb\xbf")) ? 3 : 0;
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
