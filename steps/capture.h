/* The value of steps.NAME: stdout, stderr and exit_code.
 *
 * A stream that no string can hold exactly has stdout_base64 too, or that alone if it is not UTF-8.
 * One that holds an ephemeral value is dropped, and leaves stdout_ephemeral. See eval/capture.c. */
#ifndef HCLRUN_STEPS_CAPTURE_H
#define HCLRUN_STEPS_CAPTURE_H

#include "plan/plan.h"
#include "steps/step.h"

enum {
    /* For each of the two streams. It is written to the state with every later step. */
    MAX_CAPTURE = 16 << 20
};

/* What a step wrote, as its record keeps it, in `arena`. `exit_code` is -1 if it did not exit. */
const Value *capture_new(Arena *arena, const Step *step, Str out, Str err, int exit_code);

/* Unknown if the step is `planned`; otherwise what `record` holds, or nulls. Both may be NULL. */
const Value *capture_current(Arena *arena, const StepRecord *record, const PlannedStep *planned);

/* For a step with for_each: unknown if an item is `planned`, or else a map of what its items'
 * records hold. */
const Value *capture_of_items(Arena *arena, const GPtrArray *records, const PlannedStep *planned);

/* `captured` as that of `item`, whose key changes with its place in a list. */
const Value *capture_with_key(Arena *arena, const Value *captured, const StepItem *item);

/* `captured`, with each part sensitive. */
const Value *capture_mark(Arena *arena, const Value *captured);

#endif
