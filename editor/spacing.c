/* Indentation, spacing and alignment. No line is ever split or joined, and the text of strings,
 * heredocs and comments stays as it is. The oddities are Terraform's: both programs must leave each
 * other's output alone. */
#include "editor/pieces.h"

#include "base/unicode.h"

enum {
    INDENT_WIDTH = 2
};

typedef enum {
    COLUMN_VALUE,   /* from the = of a value that ends on its line */
    COLUMN_COMMENT, /* a comment after code */
    COLUMN_COUNT,
} Column;

/* Up to a newline token, so a heredoc is one line with what stands before it. */
typedef struct {
    Piece *first;
    Piece *end;                  /* of the code */
    Piece *column[COLUMN_COUNT]; /* where each starts, or NULL */
} Line;

static bool is_quote(TokenKind kind)
{
    return kind == TOKEN_OPEN_QUOTE || kind == TOKEN_CLOSE_QUOTE || kind == TOKEN_OPEN_HEREDOC ||
           kind == TOKEN_CLOSE_HEREDOC;
}

static int depth_change(TokenKind kind)
{
    return is_quote(kind) ? 0 : token_opens(kind) - token_closes(kind);
}

static bool opens_brace(TokenKind kind)
{
    return kind == TOKEN_OPEN_BLOCK || kind == TOKEN_OPEN_OBJECT;
}

static bool closes_brace(TokenKind kind)
{
    return kind == TOKEN_CLOSE_BLOCK || kind == TOKEN_CLOSE_OBJECT;
}

/* Whether a minus after `kind` is a sign. TOKEN_END is the start of a line. */
static bool leads_to_sign(TokenKind kind)
{
    return kind == TOKEN_END || token_is_binary_operator(kind) || kind == TOKEN_NOT ||
           kind == TOKEN_ASSIGN || kind == TOKEN_COMMA || kind == TOKEN_COLON ||
           kind == TOKEN_QUESTION || opens_brace(kind) || kind == TOKEN_OPEN_PAREN ||
           kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_ANGLE;
}

static bool is_inside_string(TokenKind left, const Piece *right)
{
    return left == TOKEN_TEXT || left == TOKEN_OPEN_QUOTE || left == TOKEN_OPEN_HEREDOC ||
           right->kind == TOKEN_TEXT || right->kind == TOKEN_CLOSE_QUOTE ||
           right->kind == TOKEN_CLOSE_HEREDOC || token_opens_sequence(right->kind) ||
           left == TOKEN_OPEN_ANGLE ||
           (right->kind == TOKEN_CLOSE_SEQUENCE && right->text.ptr[0] == '>');
}

/* `earlier` comes before `left`. */
static bool is_spaced(TokenKind earlier, TokenKind left, const Piece *piece)
{
    TokenKind right = piece->kind;
    if (is_inside_string(left, piece) || left == TOKEN_DOT || right == TOKEN_DOT ||
        right == TOKEN_COMMA || right == TOKEN_ELLIPSIS || left == TOKEN_NOT)
        return false;
    if (token_is_name(left) && (right == TOKEN_OPEN_PAREN || right == TOKEN_DOUBLE_COLON))
        return false;
    if (left == TOKEN_DOUBLE_COLON)
        return !token_is_name(right);
    if (left == TOKEN_COMMA || (left == TOKEN_IN && token_is_name(earlier)))
        return true;
    if (right == TOKEN_OPEN_BRACKET &&
        (token_is_name(left) || left == TOKEN_NUMBER || depth_change(left) < 0))
        return false;
    if (left == TOKEN_MINUS)
        return !leads_to_sign(earlier);
    if (opens_brace(left) || closes_brace(right))
        return opens_brace(left) != closes_brace(right);
    if ((token_opens_sequence(left) && opens_brace(right)) ||
        (closes_brace(left) && right == TOKEN_CLOSE_SEQUENCE))
        return true;
    return depth_change(left) <= 0 && depth_change(right) >= 0;
}

static void space(const Line *line)
{
    TokenKind earlier = TOKEN_END;
    for (Piece *piece = line->first + 1; piece < line->end; piece++) {
        piece->spaces = piece->keeps_space || is_spaced(earlier, piece[-1].kind, piece);
        earlier = piece[-1].kind;
    }
}

/* `levels` holds, for each level of indentation, how many of its brackets are still open. */
static void indent(const Line *line, GArray *levels)
{
    int change = 0;
    const Piece *end = line->column[COLUMN_VALUE] ? line->column[COLUMN_VALUE] : line->end;
    for (const Piece *piece = line->first; piece < end && piece->kind != TOKEN_OPEN_HEREDOC;
         piece++)
        change += depth_change(piece->kind);

    for (; change < 0 && levels->len; change++) {
        if (--g_array_index(levels, int, levels->len - 1) == 0)
            g_array_set_size(levels, levels->len - 1);
    }
    if (line->first < line->end)
        line->first->spaces = INDENT_WIDTH * levels->len;
    if (change > 0)
        g_array_append_val(levels, change);
}

static Piece *find_value(const Line *line)
{
    Piece *sign = line->first + 1;
    while (sign < line->end && sign->kind != TOKEN_ASSIGN)
        sign++;
    int change = 0;
    for (const Piece *piece = sign; piece < line->end; piece++)
        change += depth_change(piece->kind);
    return sign < line->end && change == 0 ? sign : NULL;
}

/* `end` is the newline, if `is_last` is false. */
static Line line_of(Piece *first, Piece *end, bool is_last)
{
    Line line = {first, end};
    if (end - first > 1 && end[-1].kind == TOKEN_COMMENT &&
        (is_last || !str_starts_with(end[-1].text, STR("/*"))))
        line.column[COLUMN_COMMENT] = --line.end;
    if (first < end)
        line.column[COLUMN_VALUE] = find_value(&line);
    return line;
}

static size_t width_before(const Line *line, Column column)
{
    size_t width = 0;
    for (const Piece *piece = line->first; piece < line->column[column]; piece++) {
        width +=
            piece->spaces +
            (unicode_is_valid(piece->text) ? unicode_grapheme_count(piece->text) : piece->text.len);
    }
    return width;
}

/* Lines up `column` within each run of lines that have it. */
static void align(const Line *lines, size_t count, Column column)
{
    for (size_t first = 0, end; first < count; first = end + 1) {
        size_t widest = 0;
        for (end = first; end < count && lines[end].column[column]; end++) {
            size_t width = width_before(&lines[end], column);
            widest = MAX(widest, width);
        }
        for (size_t i = first; i < end; i++)
            lines[i].column[column]->spaces =
                (uint32_t)(widest - width_before(&lines[i], column) + 1);
    }
}

void pieces_lay_out(Piece *pieces, size_t count)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(int));
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && !token_is_newline(pieces[end].kind);)
            end++;
        Line line = line_of(pieces + first, pieces + end, end == count);
        indent(&line, levels);
        space(&line);
        g_array_append_val(lines, line);
    }
    for (Column column = 0; column < COLUMN_COUNT; column++)
        align((const Line *)(void *)lines->data, lines->len, column);
}
