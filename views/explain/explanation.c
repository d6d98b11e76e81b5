#include "views/explain/explanation.h"

#include "views/masking.h"

enum {
    VALUE_WIDTH = 60,
    /* A larger result is elided like any other value. */
    MAX_PARTS_PRINTED = 40,
    MAX_BYTES_PRINTED = 4000,
};

ExplanationItem *explanation_add(Explanation *explanation, ExplanationItem item)
{
    /* Code may spell a secret out. The address of an instance is only a name. */
    if (item.text && item.kind != ITEM_INSTANCE && item.kind != ITEM_WAIT &&
        item.kind != ITEM_REFERENCE)
        item.text = masked_text(explanation->arena, str_of(item.text)).ptr;
    /* An object's type has its keys. */
    if (item.type)
        item.type = masked_text(explanation->arena, str_of(item.type)).ptr;
    if (item.note)
        item.note = masked_text(explanation->arena, str_of(item.note)).ptr;
    ARENA_APPEND(explanation->arena, explanation->items, explanation->count, item);
    return &explanation->items[explanation->count - 1];
}

void explanation_remark_on_omissions(Explanation *explanation)
{
    const char *text = explanation->is_cut_short         ? "the remaining steps are not shown"
                       : !explanation->has_deeper_levels ? NULL
                       : explanation->all                ? "the deepest levels are not shown"
                                          : "-all steps into the declarations behind these too";
    if (text)
        explanation_add(explanation, (ExplanationItem){.kind = ITEM_REMARK, .text = text});
}

static const char *reword_unknowns(const Explanation *explanation, const Value *value, Str text)
{
    if (!explanation->lacks_only_inputs || value_is_wholly_known(value))
        return text.ptr;
    GString *reworded = g_string_new(text.ptr);
    g_string_replace(reworded, "(known after apply)", "(unknown)", 0);
    return str_take(explanation->arena, reworded).ptr;
}

const char *explanation_brief(const Explanation *explanation, const Value *value)
{
    return reword_unknowns(explanation, value,
                           masked_value_brief(explanation->arena, value, VALUE_WIDTH));
}

const char *explanation_result_text(const Explanation *explanation, const Value *value)
{
    if (!explanation->all && (value->parts > MAX_PARTS_PRINTED || value->bytes > MAX_BYTES_PRINTED))
        return explanation_brief(explanation, value);
    return reword_unknowns(explanation, value, masked_value_text(explanation->arena, value));
}

NeedSearch *explanation_search(Explanation *explanation, const Need *needs, size_t count)
{
    NeedSearch *search = &explanation->search;
    if (!search->stamps)
        *search = needs_prepare(explanation->arena, explanation->config);
    needs_search(search, needs, count, false);
    return search;
}

const char *place_text(Arena *arena, Span span)
{
    return str_printf(arena, "%s:%u", span.source->name,
                      source_position(span.source, span.start).line)
        .ptr;
}
