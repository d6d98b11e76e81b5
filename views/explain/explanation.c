#include "views/explain/explanation.h"

#include "views/masking.h"

ExplanationItem *explanation_add(Explanation *explanation, ExplanationItem item)
{
    /* Code may spell a secret out. The address of an instance is only a name. */
    if (item.text && item.kind != ITEM_INSTANCE && item.kind != ITEM_WAIT &&
        item.kind != ITEM_REFERENCE)
        item.text = masked_text(explanation->arena, str_of(item.text)).ptr;
    /* An object's type has its keys. */
    if (item.type)
        item.type = masked_text(explanation->arena, str_of(item.type)).ptr;
    ARENA_APPEND(explanation->arena, explanation->items, explanation->count, item);
    return &explanation->items[explanation->count - 1];
}

const char *place_text(Arena *arena, Span span)
{
    return str_printf(arena, "%s:%u", span.source->name,
                      source_position(span.source, span.start).line)
        .ptr;
}
