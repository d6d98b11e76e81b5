/* Leaves out the errors that probably only follow from another. */
#include "parser/build.h"

#include <stdlib.h>

static int by_place(const void *left, const void *right)
{
    const Diag *a = *(Diag *const *)left;
    const Diag *b = *(Diag *const *)right;
    return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

/* A closer too many, or a line that is no `name = value`: what remains of an expression or a string
 * that an earlier mistake has cut short. */
static bool may_be_aftermath(const Tokens *tokens, const Diag *error)
{
    const Token *first = &tokens->items[token_at(tokens, error->span.start)->statement];
    return !token_is_name(first->kind) || first[1].kind != TOKEN_ASSIGN;
}

/* The line on which the top-level block around `line` seems to start. */
static uint32_t section_of(const Source *source, uint32_t line)
{
    while (line > 1 && !g_ascii_isalpha(source->text.ptr[source->line_starts[line - 1]]))
        line--;
    return line;
}

static bool follows_from(const Tokens *tokens, const Diag *error, const Diag *earlier)
{
    const Source *source = tokens->source;
    uint32_t line = source_line_at(source, error->span.start);
    uint32_t earlier_line = source_line_at(source, earlier->span.start);
    return line == earlier_line ||
           (may_be_aftermath(tokens, error) && section_of(source, line) <= earlier_line);
}

void drop_follow_on_errors(Tokens *tokens, Syntax syntax)
{
    Diags *diags = &tokens->diags;
    /* The lexer has reported all of its own before the parser's first. */
    if (diags->count)
        qsort(diags->items, diags->count, sizeof(Diag *), by_place);

    const Diag *earlier = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < diags->count; i++) {
        Diag *diag = diags->items[i];
        if (syntax == SYNTAX_FILE && diag->severity == SEVERITY_ERROR) {
            if (earlier && follows_from(tokens, diag, earlier))
                continue;
            earlier = diag;
        }
        diags->items[kept++] = diag;
    }
    diags->count = kept;
}
