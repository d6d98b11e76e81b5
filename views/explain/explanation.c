/* An explanation as text. */
#include "views/explain/explanation.h"

#include "views/masking.h"
#include "views/terminal.h"

enum {
    /* A step that is wider has its value on a line of its own. */
    LINE_WIDTH = 100
};

Moment *explanation_add(Explanation *explanation, Moment moment)
{
    /* Code may spell a secret out. The address of an instance is only a name. */
    if (moment.text && moment.kind != MOMENT_INSTANCE && moment.kind != MOMENT_WAIT &&
        moment.kind != MOMENT_REFERENCE)
        moment.text = masked_text(explanation->arena, str_of(moment.text)).ptr;
    /* An object's type has its keys. */
    if (moment.type)
        moment.type = masked_text(explanation->arena, str_of(moment.type)).ptr;
    ARENA_APPEND(explanation->arena, explanation->moments, explanation->count, moment);
    return &explanation->moments[explanation->count - 1];
}

const char *place_text(Arena *arena, Span span)
{
    return str_printf(arena, "%s:%u", span.source->name,
                      source_position(span.source, span.start).line)
        .ptr;
}

typedef struct {
    GString *out;
    bool color;
    int indent;
} Page;

static void put(const Page *page, const char *style, const char *before, const char *text)
{
    g_string_append(page->out, before);
    g_string_append(page->out, styled(page->color && style, style));
    terminal_append_unmasked(page->out, str_of(text));
    g_string_append(page->out, styled(page->color && style, STYLE_RESET));
}

static void start_line(const Page *page, int extra)
{
    g_string_append_printf(page->out, "\n%*s", page->indent + extra, "");
}

static void put_value(const Page *page, const Moment *moment, const char *link)
{
    size_t width = strlen(moment->text) + strlen(link) + strlen(moment->value) +
                   (moment->type ? strlen(moment->type) : 0);
    bool wraps = (size_t)page->indent + width > LINE_WIDTH;
    if (wraps)
        start_line(page, 4);
    put(page, STYLE_DIM, wraps ? "" : "  ", link);
    put(page, STYLE_BOLD, "  ", moment->value);
}

static void put_moment(const Page *page, Arena *arena, const Moment *moment)
{
    MomentKind kind = moment->kind;
    bool heading = kind == MOMENT_INSTANCE || kind == MOMENT_WAIT;
    put(page,
        heading                 ? STYLE_BOLD
        : kind == MOMENT_ROUND  ? STYLE_CYAN
        : kind == MOMENT_REMARK ? STYLE_DIM
                                : NULL,
        "", moment->text);
    if (kind == MOMENT_INSTANCE)
        put(page, NULL, " ", moment->value);
    else if (kind == MOMENT_FAILURE)
        put(page, STYLE_RED, "  ", "fails");
    else if (moment->value)
        put_value(page, moment,
                  kind == MOMENT_SPLAT        ? "stands for"
                  : kind == MOMENT_CONVERSION ? "becomes"
                                              : "is");

    if (moment->type)
        put(page, STYLE_DIM, "  ", str_printf(arena, "(%s)", moment->type).ptr);
    if ((kind == MOMENT_INSTANCE || kind == MOMENT_REFERENCE) && moment->span.source)
        put(page, STYLE_DIM, "  ", str_printf(arena, "(%s)", place_text(arena, moment->span)).ptr);
    if (moment->note) {
        start_line(page, 2);
        put(page, STYLE_YELLOW, "", str_printf(arena, "^ %s", moment->note).ptr);
    }
}

void explanation_text(GString *out, const Explanation *explanation, bool color)
{
    for (size_t i = 0; i < explanation->count; i++) {
        const Moment *moment = &explanation->moments[i];
        Page page = {out, color, 2 * (int)moment->depth};
        bool heading = moment->kind == MOMENT_INSTANCE || moment->kind == MOMENT_WAIT;
        g_string_append_printf(out, "%s%*s", i && heading ? "\n" : "", page.indent, "");
        put_moment(&page, explanation->arena, moment);
        g_string_append_c(out, '\n');
    }
    if (explanation->result) {
        g_string_append_c(out, '\n');
        terminal_append_unmasked(out, str_of(explanation->result));
        g_string_append_c(out, '\n');
    }
}
