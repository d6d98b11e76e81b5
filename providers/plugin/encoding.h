/* Values as providers take and give them: MessagePack or JSON, which only a type gives meaning to.
 * Where the type says `dynamic`, a value comes with a type of its own. Marks are left out. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_ENCODING_H
#define HCLRUN_PROVIDERS_PLUGIN_ENCODING_H

#include "base/json.h"
#include "value/value.h"

/* `value` is NULL for a null. Otherwise it conforms to `type`. */
Str msgpack_of_value(Arena *arena, const Value *value, const Type *type);

/* Any input is safe. NULL if it is no value of `type`. The result may point into the input. */
const Value *value_of_msgpack(Arena *arena, Str bytes, const Type *type);
const Value *value_of_json_text(Arena *arena, Str text, const Type *type);

/* `value` is wholly known. It may be of an older schema, or typed as jsondecode would: what does
 * not fit `type` is written as it is. */
Str json_text_of_value(Arena *arena, const Value *value, const Type *type);

/* `text` without the attributes that `type` lacks, at any depth. */
Str json_text_within(Arena *arena, Str text, const Type *type);

/* For the two decoders. */

/* The type of item number `index`, or of the item `key`, in a value of `type`; or NULL. */
const Type *encoding_item_type(const Type *type, size_t index, Str key);

/* A value of `type`, which has items, from `entries`. NULL if they do not make one. An attribute
 * that they lack is null. */
const Value *encoding_collect(Arena *arena, const Type *type, Entry *entries, size_t count);

/* A type in Terraform's JSON notation, or NULL. */
const Type *type_of_json_text(Arena *arena, Str text);

#endif
