/* Assembles a template from its flat list of parts. The order is Terraform's, and it shows in the
 * result: decode escapes, strip for `~`, dedent for `<<-`, and only then pair the directives. */
#include "parser/build.h"

#include "base/suggest.h"
#include "base/unicode.h"

struct Part {
    PartKind kind;
    const Token *first, *last;
    Str text;
    const Expr *expr; /* a value or a condition */
    Loop *loop;
    Part *next;
};

static const char *const directive_words[] = {
    [PART_IF] = "if",   [PART_ELSE] = "else",     [PART_ENDIF] = "endif",
    [PART_FOR] = "for", [PART_ENDFOR] = "endfor",
};

Part *build_part(Parser *parser, PartKind kind, const Token *first, const Expr *expr,
                 const Token *last)
{
    Part *part = ARENA_NEW(parser->scratch, Part);
    *part = (Part){.kind = kind, .first = first, .last = last, .expr = expr};
    return part;
}

Part *build_for_part(Parser *parser, const Token *first, Loop *loop, const Token *last)
{
    Part *part = build_part(parser, PART_FOR, first, NULL, last);
    part->loop = loop;
    return part;
}

Part *build_end_part(Parser *parser, const Token *first, const Token *word, const Token *last)
{
    Name name = name_of(parser, word);
    Suggestion suggestion = suggest_for(name.text);
    for (PartKind kind = PART_IF; kind <= PART_ENDFOR; kind++) {
        if (str_is(name.text, directive_words[kind]))
            return build_part(parser, kind, first, NULL, last);
    }
    for (PartKind kind = PART_IF; kind <= PART_ENDFOR; kind++)
        suggest_offer(&suggestion, str_of(directive_words[kind]));

    Diag *diag = tokens_error(parser->tokens, word, name.span, "Unknown directive");
    if (diag) {
        diag_detail(diag, "After %%{ comes if, else, endif, for or endfor.");
        suggest_hint(&suggestion, diag, name.span);
    }
    return build_part(parser, PART_ENDIF, first, NULL, last);
}

PartList add_part(PartList list, Part *part)
{
    if (list.last)
        list.last->next = part;
    return (PartList){list.first ? list.first : part, part};
}

/* Unicode's White_Space, which GLib's test lacks two of. */
static bool is_space(uint32_t c)
{
    return c == '\v' || c == 0x85 || g_unichar_isspace(c);
}

/* Takes up to `limit` white space characters off the start, and returns how many it took. */
static size_t skip_spaces(Str *text, size_t limit)
{
    size_t count = 0;
    for (Str rest = *text; count < limit && rest.len && is_space(unicode_next(&rest)); count++)
        *text = rest;
    return count;
}

static Str without_trailing_spaces(Str text)
{
    size_t length = 0;
    for (Str rest = text; rest.len;) {
        if (!is_space(unicode_next(&rest)))
            length = text.len - rest.len;
    }
    return str_slice(text, 0, length);
}

/* In a heredoc each line is a part, so a `~` reaches no further than the line next to it. */
static void decode_and_strip(Parser *parser, const Token *open, Part *parts)
{
    const char *source = parser->tokens->text.ptr;
    for (Part *part = parts, *before = NULL; part; before = part, part = part->next) {
        if (part->kind != PART_TEXT)
            continue;
        const Part *after = part->next;
        part->text = decode_text(parser, open, part->first);
        if (before && before->kind != PART_TEXT &&
            str_starts_with(token_text(parser->tokens, before->last), STR("~")))
            skip_spaces(&part->text, SIZE_MAX);
        if (after && after->kind != PART_TEXT && source[after->first->end - 1] == '~')
            part->text = without_trailing_spaces(part->text);
    }
}

static bool ends_line(const Part *part)
{
    return part->kind == PART_TEXT && str_ends_with(part->text, STR("\n"));
}

/* The indent of the line that `part` starts; SIZE_MAX for a blank one, which has no say. */
static size_t indent_of(const Part *part)
{
    Str rest = part->text;
    size_t indent = skip_spaces(&rest, SIZE_MAX);
    return rest.len == 0 && ends_line(part) ? SIZE_MAX : indent;
}

static void dedent(Part *parts)
{
    size_t least = SIZE_MAX;
    for (const Part *part = parts, *before = NULL; part; before = part, part = part->next) {
        if (!before || ends_line(before))
            least = MIN(least, indent_of(part));
    }
    for (Part *part = parts, *before = NULL; part; before = part, part = part->next) {
        if ((!before || ends_line(before)) && indent_of(part) != SIZE_MAX)
            skip_spaces(&part->text, least);
    }
}

/* Joins the text parts from `*parts` on, and moves past them. */
static Expr *join_text(Parser *parser, const Part **parts)
{
    const Part *first = *parts;
    const Part *last = first;
    Str text = first->text;
    for (; last->next && last->next->kind == PART_TEXT; last = last->next)
        text.len += last->next->text.len;
    *parts = last->next;

    if (last != first) {
        char *joined = arena_alloc(parser->arena, text.len + 1, 1);
        text.ptr = joined;
        for (const Part *part = first; part != last->next; part = part->next) {
            memcpy(joined, part->text.ptr, part->text.len);
            joined += part->text.len;
        }
    }
    Expr *expr = node_new(parser, EXPR_LITERAL, range_span(parser, first->first, last->last));
    expr->literal = value_string(parser->arena, text);
    return expr;
}

static Span part_span(const Parser *parser, const Part *part)
{
    return range_span(parser, part->first, part->last);
}

static const Expr *interpolation(Parser *parser, const Part *part)
{
    Expr *expr = node_new(parser, EXPR_INTERPOLATION, part_span(parser, part));
    expr->interpolation.value = part->expr;
    expr->interpolation.angle = part->first->kind == TOKEN_OPEN_ANGLE;
    return node_finish(parser, expr);
}

/* `opener` lacks its end, or `found` its opener, or they do not belong together. */
static void report_unpaired(Parser *parser, const Part *opener, const Part *found)
{
    const Part *culprit = found ? found : opener;
    Diag *diag = tokens_error(parser->tokens, culprit->first, part_span(parser, culprit),
                              found ? "Unexpected directive" : "Unclosed directive");
    if (!diag)
        return;
    if (!opener) {
        diag_detail(diag, "This %%{%s} has no %%{%s} before it.", directive_words[found->kind],
                    found->kind == PART_ENDFOR ? "for" : "if");
        return;
    }
    const char *word = directive_words[opener->kind];
    if (found) {
        diag_detail(diag, "The %%{%s} before it needs its %%{end%s} first.", word, word);
        diag_related(diag, part_span(parser, opener), "It starts here");
    } else {
        diag_detail(diag, "This %%{%s} has no %%{end%s}.", word, word);
    }
}

static Expr *sequence(Parser *parser, const Part **parts, Span span, int depth);

/* The parts after the directive at `*parts`, up to the one that ends them. */
static const Expr *branch(Parser *parser, const Part **parts, int depth)
{
    const Token *start = (*parts)->last;
    *parts = (*parts)->next;
    Expr *expr = sequence(parser, parts, NO_SPAN, depth + 2);
    expr->span =
        tokens_span(parser->tokens, start->end, *parts ? (*parts)->first->start : start->end);
    return node_finish(parser, expr);
}

static const Expr *directive(Parser *parser, const Part **parts, int depth)
{
    const Part *opener = *parts;
    bool is_if = opener->kind == PART_IF;
    Span span = part_span(parser, opener);
    if (depth > MAX_TREE_HEIGHT) {
        report_too_tall(parser, span);
        *parts = NULL;
        return node_new(parser, EXPR_ERROR, span);
    }

    Expr *expr = node_new(parser, is_if ? EXPR_TEMPLATE_IF : EXPR_TEMPLATE_FOR, span);
    const Expr *body = branch(parser, parts, depth);
    if (is_if) {
        Span nothing = {span.source, body->span.end, body->span.end};
        expr->conditional.condition = opener->expr;
        expr->conditional.then = body;
        expr->conditional.otherwise = *parts && (*parts)->kind == PART_ELSE
                                          ? branch(parser, parts, depth)
                                          : node_new(parser, EXPR_TEMPLATE, nothing);
    } else {
        opener->loop->value = body;
        expr->loop = opener->loop;
    }

    const Part *end = *parts;
    if (!end || end->kind != (is_if ? PART_ENDIF : PART_ENDFOR))
        report_unpaired(parser, opener, end);
    if (end) {
        expr->span.end = part_span(parser, end).end;
        *parts = end->next;
    }
    return node_finish(parser, expr);
}

/* A template, not yet finished, of the parts up to an else or an end. Moves `*parts` there. */
static Expr *sequence(Parser *parser, const Part **parts, Span span, int depth)
{
    ExprList list = {0};
    while (*parts) {
        const Part *part = *parts;
        if (part->kind == PART_TEXT) {
            list = add_expr(parser, list, join_text(parser, parts));
        } else if (part->kind == PART_VALUE) {
            list = add_expr(parser, list, interpolation(parser, part));
            *parts = part->next;
        } else if (part->kind == PART_IF || part->kind == PART_FOR) {
            list = add_expr(parser, list, directive(parser, parts, depth));
        } else {
            break;
        }
    }
    Expr *expr = node_new(parser, EXPR_TEMPLATE, span);
    expr->template.parts = list.items;
    expr->template.count = list.count;
    return expr;
}

static bool is_all_text(const Part *part)
{
    while (part && part->kind == PART_TEXT)
        part = part->next;
    return !part;
}

const Expr *build_template(Parser *parser, const Token *open, PartList parts, const Token *close)
{
    const Tokens *tokens = parser->tokens;
    Span span = open ? range_span(parser, open, close) : tokens_span(tokens, 0, tokens->text.len);
    decode_and_strip(parser, open, parts.first);
    if (open && str_starts_with(token_text(tokens, open), STR("<<-")))
        dedent(parts.first);

    const Part nothing = {PART_TEXT, tokens->items, tokens->items, STR("")};
    const Part *rest = parts.first ? parts.first : &nothing;
    if (is_all_text(rest)) {
        Expr *expr = join_text(parser, &rest);
        expr->span = span;
        return expr;
    }

    Expr *expr = sequence(parser, &rest, span, 0);
    if (rest)
        report_unpaired(parser, NULL, rest);
    expr->template.unwrap = parts.first && parts.first == parts.last &&
                            parts.first->kind == PART_VALUE &&
                            !expr->template.parts[0]->interpolation.angle;
    return node_finish(parser, expr);
}
