/* The label "forces replacement", on the innermost line that a path leads to. */
#include "views/terminal.h"
#include "views/text/diff.h"

static bool step_is(const Value *step, const Value *other)
{
    return step->type->kind == other->type->kind && value_identical(step, other);
}

static DiffPart enter(DiffView *view, const Value *step, bool is_block)
{
    DiffPart part = {view->forcing, view->out->len, view->label_count};
    AttributePath *inner = NULL;
    view->forcing.count = 0;
    for (size_t i = 0; i < part.outer.count; i++) {
        AttributePath path = part.outer.paths[i];
        if (step && path.count && step_is(step, path.steps[0]))
            path = (AttributePath){path.steps + 1, path.count - 1};
        else if (!is_block || (step && path.count))
            continue;
        ARENA_APPEND(view->scratch, inner, view->forcing.count, path);
    }
    view->forcing.paths = inner;
    return part;
}

DiffPart diff_enter(DiffView *view, const Value *step)
{
    return enter(view, step, false);
}

DiffPart diff_enter_block(DiffView *view, const Value *step)
{
    return enter(view, step, true);
}

void diff_leave(DiffView *view, const DiffPart *part)
{
    if (view->forcing.count && view->label_count == part->label_count) {
        GString *out = view->out;
        g_string_insert(out, strchr(out->str + part->start, '\n') - out->str,
                        view->color ? STYLE_RED " # forces replacement" STYLE_RESET
                                    : " # forces replacement");
        view->label_count++;
    }
    view->forcing = part->outer;
}
