#include "views/explain/host_findings.h"

enum {
    MAX_LINES_SHOWN = 20, /* of one step; the plan has them all */
    MAX_UNLISTED_SHOWN = 50,
};

static void add(Explanation *explanation, ItemKind kind, unsigned depth, Span span, Str text)
{
    explanation_add(explanation, (ExplanationItem){.kind = kind,
                                                   .depth = depth,
                                                   .text = str_copy(explanation->arena, text).ptr,
                                                   .span = span});
}

static void add_step(Explanation *explanation, const Decl *decl, const PlannedStep *step, Str what)
{
    bool is_declared = decl && step->number < decl->resource->provisioner_count;

    add(explanation, ITEM_CAUSE, 1,
        is_declared ? decl->resource->provisioners[step->number].block->header : NO_SPAN,
        str_printf(explanation->arena, "ensure.%.*s.%.*s%.*s on %.*s: %.*s", STR_ARG(step->type),
                   STR_ARG(step->name), STR_ARG(step->item), STR_ARG(step->host), STR_ARG(what)));
}

void explain_ensure_step(Explanation *explanation, const Decl *decl, const PlannedStep *step)
{
    add_step(explanation, decl, step, step->why);
    for (size_t i = 0; i < MIN(step->line_count, MAX_LINES_SHOWN); i++)
        add(explanation, ITEM_REMARK, 2, NO_SPAN, step->lines[i]);
    if (step->line_count > MAX_LINES_SHOWN)
        add(explanation, ITEM_REMARK, 2, NO_SPAN,
            str_printf(explanation->arena, "and %zu more lines",
                       step->line_count - MAX_LINES_SHOWN));
}

void explain_unlisted_steps(Explanation *explanation, const Decl *decl, const Change *change)
{
    size_t count = 0;

    for (const PlannedStep *step = change->standby;
         step && step < change->standby + change->standby_count; step++) {
        if (step->ensures && count++ < MAX_UNLISTED_SHOWN)
            add_step(explanation, decl, step,
                     step->is_seen ? STR("it was found as described")
                                   : STR("it was not looked at, and held with these arguments"));
    }
    if (count > MAX_UNLISTED_SHOWN)
        add(explanation, ITEM_REMARK, 1, NO_SPAN,
            str_printf(explanation->arena, "and likewise %zu more", count - MAX_UNLISTED_SHOWN));
    if (change->rechecks_after.len)
        add(explanation, ITEM_CAUSE, 1, NO_SPAN,
            str_printf(explanation->arena, "they are checked again, since %.*s changes that host",
                       STR_ARG(change->rechecks_after)));
}
