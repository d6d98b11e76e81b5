/* The lexer's state, and its stack of frames: one for each bracket or string that is open. The top
 * frame chooses the scanner's mode and says whether a newline means something. Private to lexer/.
 */
#ifndef HCLRUN_LEXER_FRAMES_H
#define HCLRUN_LEXER_FRAMES_H

#include "lexer/lexer.h"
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

/* How far to guess at what a text with unpaired brackets means. All but the first doubt comments.
 */
typedef enum {
    GUESS_NOTHING,
    GUESS_COMMENTS,  /* a comment inside ${...} may be a shell's text */
    GUESS_BLOCKS,    /* only blocks go by the layout, even in a text with no indentation */
    GUESS_BY_INDENT, /* any frame does, though fmt indents some brackets oddly */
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

static inline Token *emit(Lexer *lexer, TokenKind kind)
{
    return add(lexer, kind, lexer->start, lexer->end);
}

/* Adds a token that the text lacks, just before the current lexeme. */
static inline Token *imply(Lexer *lexer, TokenKind kind)
{
    return add(lexer, kind, lexer->start, lexer->start);
}

static inline Str lexeme(const Lexer *lexer)
{
    return str_slice(lexer->tokens->text, lexer->start, lexer->end);
}

static inline const Token *opener_of(const Lexer *lexer, const Frame *frame)
{
    return frame == lexer->frames ? NULL : &lexer->tokens->items[frame->opener];
}

/* Reports what leaves the rest of the text unreadable. */
static inline void stop(Lexer *lexer, const Token *token, const char *summary, const char *detail)
{
    report_token(lexer->tokens, token, summary, detail);
    lexer->stopped = true;
}

/* Whether a brace here would start a block. */
static inline bool in_header(const Lexer *lexer)
{
    return lexer->top->newline == TOKEN_NEWLINE && !lexer->assigned;
}

static inline void end_statement(Lexer *lexer)
{
    if (lexer->previous != TOKEN_NEWLINE)
        imply(lexer, TOKEN_NEWLINE);
}

/* `opener` is the last token. */
void frame_push(Lexer *lexer, const Token *opener);

/* Closes the top frame with the current lexeme up to `end`. */
Token *frame_pop(Lexer *lexer, uint32_t end);

/* The current lexeme is a closing bracket. Closes the frame that it belongs to, or reports it. */
void frame_close(Lexer *lexer);

/* Reports that the top frame lacks its closer, and supplies one. */
void frame_pop_unclosed(Lexer *lexer);

/* At a newline: whether the top frame should have been closed by now. */
bool frame_ends_with_line(const Lexer *lexer);

/* At a newline: reports and supplies an opener that the guess shows to be missing, if any. */
void frame_push_missing(Lexer *lexer);

#endif
