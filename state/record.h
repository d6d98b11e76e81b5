/* An Object as JSON, but for its address. The format is described in docs/state.md. */
#ifndef HCLRUN_STATE_RECORD_H
#define HCLRUN_STATE_RECORD_H

#include "state/codec.h"
#include "state/state.h"

/* Both write members into an open JSON object: all of them, or only those about steps. */
void record_encode(JsonWriter *json, const Object *object);
void record_encode_steps(JsonWriter *json, const Object *object);

/* The parts that a store keeps in rows of their own: an object's head, which is all but its list
 * of steps, and a step but for its capture. */
void record_encode_head(JsonWriter *json, const Object *object);
void step_record_encode(JsonWriter *json, const StepRecord *step);

/* The member "provider", which may be absent. The second is false if it is malformed. */
void provider_record_encode(JsonWriter *json, const ProviderRecord *provider);
bool provider_record_decode(Arena *arena, const Json *object, const ProviderRecord **provider);

/* Either may be NULL. */
bool provider_records_equal(const ProviderRecord *a, const ProviderRecord *b);

/* Whether record_encode_steps has anything to write. */
bool record_has_steps(const Object *object);

/* Both fill in `object` from `record`, or return false if that is malformed. What they keep is
 * copied to `arena`, so `record` may live in `scratch`. `like` is as in value_keep_like. */
bool record_decode(Arena *arena, Arena *scratch, const Json *record, const Value *like,
                   Object *object);
bool record_decode_steps(Arena *arena, Arena *scratch, const Json *record, Object *object);
bool step_record_decode(Arena *arena, Arena *scratch, const Json *json, StepRecord *step);

/* Whether both would be recorded alike. */
bool record_equal(const Object *a, const Object *b);
bool record_heads_equal(const Object *a, const Object *b);        /* and have as many steps */
bool step_record_equal(const StepRecord *a, const StepRecord *b); /* but for their captures */
bool record_values_equal(const Value *a, const Value *b);         /* either may be NULL */

/* "due", "started", "failed" or "done". */
const char *step_status_name(StepStatus status);

/* For qsort over `const Object *`: the order of state_objects. */
int object_order(const void *a, const void *b);

#endif
