/* How the steps of a resource are referred to. It goes by the blocks as they are written. */
#ifndef HCLRUN_EDITOR_LSP_STEP_NAMES_H
#define HCLRUN_EDITOR_LSP_STEP_NAMES_H

#include "editor/lsp/cursor.h"

typedef struct {
    Str reference; /* ensure.TYPE.NAME or self.steps.NAME; empty if the block is no named step */
    Span name;
} StepName;

StepName step_name(Arena *arena, const Block *block);

/* Where the step is named that the cursor refers to; NO_SPAN if it refers to none. */
Span cursor_named_step(const Cursor *cursor);

#endif
