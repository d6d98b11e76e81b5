/* An explanation as text. */
#include "views/explain/explanation.h"

#include "views/terminal.h"

enum {
    /* A step that is wider has its value on a line of its own. */
    LINE_WIDTH = 100
};

typedef struct {
    GString *out;
    bool color;
    bool names_every_rule;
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

static void put_value(const Page *page, const ExplanationItem *item, const char *link)
{
    size_t width = strlen(item->text) + strlen(link) + strlen(item->value) +
                   (item->type ? strlen(item->type) : 0);
    bool wraps = (size_t)page->indent + width > LINE_WIDTH;
    if (wraps)
        start_line(page, 4);
    put(page, STYLE_DIM, wraps ? "" : "  ", link);
    put(page, STYLE_BOLD, "  ", item->value);
}

static void put_item(const Page *page, Arena *arena, const ExplanationItem *item)
{
    ItemKind kind = item->kind;
    bool heading = kind == ITEM_INSTANCE || kind == ITEM_WAIT;
    put(page,
        heading               ? STYLE_BOLD
        : kind == ITEM_ROUND  ? STYLE_CYAN
        : kind == ITEM_REMARK ? STYLE_DIM
                              : NULL,
        "", item->text);
    if (kind == ITEM_INSTANCE)
        put(page, NULL, " ", item->value);
    else if (kind == ITEM_FAILURE)
        put(page, STYLE_RED, "  ", "fails");
    else if (item->value)
        put_value(page, item,
                  kind == ITEM_SPLAT         ? "stands for"
                  : kind == ITEM_UNIFICATION ? "unify to"
                  : kind == ITEM_CONVERSION  ? "becomes"
                                             : "is");

    if (item->type)
        put(page, STYLE_DIM, "  ", str_printf(arena, "(%s)", item->type).ptr);
    if ((kind == ITEM_INSTANCE || kind == ITEM_REFERENCE) && item->span.source)
        put(page, STYLE_DIM, "  ", str_printf(arena, "(%s)", place_text(arena, item->span)).ptr);
    if (item->note) {
        start_line(page, 2);
        put(page, STYLE_YELLOW, "", str_printf(arena, "^ %s", item->note).ptr);
    }
    if (item->rule && (item->note || kind == ITEM_FAILURE || page->names_every_rule))
        put(page, STYLE_DIM, "  ", str_printf(arena, "[%s]", rule_name(item->rule)).ptr);
}

void explanation_text(GString *out, const Explanation *explanation, bool color)
{
    for (size_t i = 0; i < explanation->count; i++) {
        const ExplanationItem *item = &explanation->items[i];
        Page page = {out, color, explanation->all, 2 * (int)item->depth};
        bool heading = item->kind == ITEM_INSTANCE || item->kind == ITEM_WAIT;
        g_string_append_printf(out, "%s%*s", i && heading ? "\n" : "", page.indent, "");
        put_item(&page, explanation->arena, item);
        g_string_append_c(out, '\n');
    }
    if (explanation->result) {
        g_string_append_c(out, '\n');
        terminal_append_unmasked(out, str_of(explanation->result));
        g_string_append_c(out, '\n');
    }
}
