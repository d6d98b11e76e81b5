/* Values as JSON that keeps types, marks and unknowns, for the state and for saved plans. The
 * format is described in docs/state.md, and may only grow. */
#ifndef HCLRUN_STATE_CODEC_H
#define HCLRUN_STATE_CODEC_H

#include "value/json.h"

void value_encode(JsonWriter *json, const Value *value);

/* A key and its value; nothing if `value` is NULL. */
void value_encode_field(JsonWriter *json, const char *name, const Value *value);

/* NULL if `json` is NULL, or nothing that value_encode writes. The result points into `json`. */
const Value *value_decode(Arena *arena, const Json *json);

/* A key and bytes in base64; nothing if there are none. */
void bytes_encode_field(JsonWriter *json, const char *name, Str bytes);

/* What bytes_encode_field wrote in `object`; empty if it wrote nothing. */
Str bytes_decode_field(Arena *arena, const Json *object, const char *name);

/* Copies of the strings in `array`, which may be NULL. False if it holds anything else. */
bool strings_decode(Arena *arena, const Json *array, const Str **strings, size_t *count);

/* The index of `name` among `names`, or -1. */
int name_decode(const char *const *names, size_t count, Str name);

#endif
