/* Pairs the brackets. What a text leaves open is closed here, with an error, so the parser only
 * ever sees balanced ones. */
#include "lexer/frames.h"

#include "lexer/lines.h"

void frame_push(Lexer *lexer, const Token *opener)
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

Token *frame_pop(Lexer *lexer, uint32_t end)
{
    const Frame *frame = lexer->top;
    if (frame->kind == TOKEN_OPEN_BLOCK) {
        end_statement(lexer);
        lexer->statement = opener_of(lexer, frame)->statement;
    }
    /* After `}, {`, the new frame is as deep as the one that it follows. A heredoc's marker may
     * stand anywhere. */
    if (frame->indent < lexer->indent || frame->kind == TOKEN_OPEN_HEREDOC)
        lexer->indent = frame->indent;
    lexer->top--;
    return add(lexer, closer_of(frame->kind), lexer->start, end);
}

void frame_pop_unclosed(Lexer *lexer)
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
        frame_pop(lexer, lexer->start);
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
        return lexer->guess != GUESS_BLOCKS || frame->kind != TOKEN_OPEN_BLOCK ||
               lexer->indent <= frame->indent;
    /* A block's brace starts its line. */
    if (lexer->guess >= GUESS_BLOCKS && frame->kind == TOKEN_OPEN_BLOCK)
        return false;
    if (lexer->guess < GUESS_BY_INDENT)
        return frame == lexer->top;
    /* What is indented under an opener is still inside. */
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

void frame_close(Lexer *lexer)
{
    const Frame *frame = frame_closed_here(lexer);
    if (frame) {
        while (lexer->top > frame)
            frame_pop_unclosed(lexer);
        if (frame->kind == TOKEN_OPEN_BRACKET && lexer->previous == TOKEN_STAR)
            check_splat(lexer);
        frame_pop(lexer, lexer->end);
        return;
    }

    lexer->repairs++;
    frame = lexer->top;
    const Token *closer = emit(lexer, TOKEN_INVALID);
    bool replaces = !token_is_damaged(lexer->tokens, closer) && is_mistyped_closer(lexer);
    report_stray_closer(lexer->tokens, closer, opener_of(lexer, frame));
    if (replaces) {
        lexer->start = lexer->end;
        frame_pop(lexer, lexer->end);
    }
}

bool frame_ends_with_line(const Lexer *lexer)
{
    const Frame *frame = lexer->top;
    if (frame->kind == TOKEN_OPEN_QUOTE || frame->kind == TOKEN_OPEN_ANGLE)
        return true;
    if (lexer->guess < GUESS_BLOCKS || frame == lexer->frames || frame->mode != SCAN_CODE)
        return false;
    if (lexer->guess == GUESS_BLOCKS && (frame->kind != TOKEN_OPEN_BLOCK || !frame->indent))
        return line_is_top_header(lexer->tokens->text, lexer->end);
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
    bool is_header = in_header(lexer) && (previous == TOKEN_NAME || previous == TOKEN_CLOSE_QUOTE);
    if (lexer->guess == GUESS_BLOCKS)
        return is_header ? TOKEN_OPEN_BLOCK : TOKEN_END;
    Indented under = lines_indented(lexer->tokens->text, lexer->end, lexer->indent);
    if (is_header && under.present && (!under.closer || under.closer == '}'))
        return TOKEN_OPEN_BLOCK;
    if (!under.closer ||
        (lexer->top->indent == lexer->indent && is_closed_by(lexer->top, under.closer)))
        return TOKEN_END;
    return under.closer == '}'   ? TOKEN_OPEN_OBJECT
           : under.closer == ']' ? TOKEN_OPEN_BRACKET
                                 : TOKEN_OPEN_PAREN;
}

void frame_push_missing(Lexer *lexer)
{
    TokenKind missing = missing_opener(lexer);
    if (missing == TOKEN_END)
        return;
    const Token *opener = imply(lexer, missing);
    report_missing_opener(lexer->tokens, opener);
    frame_push(lexer, opener);
    /* A header with no brace is wrong under any guess. */
    lexer->repairs += lexer->guess != GUESS_BLOCKS;
}
