/* An Object as JSON, but for its address. The format is described in docs/state.md. */
#ifndef HCLRUN_STATE_RECORD_H
#define HCLRUN_STATE_RECORD_H

#include "state/codec.h"
#include "state/state.h"

/* Both write members into an open JSON object: all of them, or only those about steps. */
void record_encode(JsonWriter *json, const Object *object);
void record_encode_steps(JsonWriter *json, const Object *object);

/* Whether record_encode_steps has anything to write. */
bool record_has_steps(const Object *object);

/* Both fill in `object` from `record`, or return false if that is malformed. What they keep is
 * copied to `arena`, so `record` may live in `scratch`. `like` is as in value_keep_like. */
bool record_decode(Arena *arena, Arena *scratch, const Json *record, const Value *like,
                   Object *object);
bool record_decode_steps(Arena *arena, Arena *scratch, const Json *record, Object *object);

/* Whether both would be recorded alike. */
bool record_equal(const Object *a, const Object *b);

/* "due", "started", "failed" or "done". */
const char *step_status_name(StepStatus status);

/* For qsort over `const Object *`: the order of state_objects. */
int object_order(const void *a, const void *b);

#endif
