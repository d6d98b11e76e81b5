/* The one place where what is shown loses its secrets. Whatever a view prints of a value, or of
 * text that may quote one, comes through here; terminal_append does so unasked. tests/suites/layers
 * lists the few files that may print a value in any other way. */
#ifndef HCLRUN_VIEWS_MASKING_H
#define HCLRUN_VIEWS_MASKING_H

#include "base/json.h"
#include "config/address.h"
#include "mask/secrets.h"

/* Names the secrets to mask. They are the whole process's, as its standard streams are, so that no
 * view can be called without them. Call it before anything is shown. */
void masking_start(Secrets *secrets);

bool text_has_secret(Str text);

/* `text` itself if it has none. */
Str masked_text(Arena *arena, Str text);

/* The same, as a member of a JSON object. */
void masked_json_field(JsonWriter *json, const char *name, Str text);

/* As value_print and value_brief give it. */
Str masked_value_text(Arena *arena, const Value *value);
Str masked_value_brief(Arena *arena, const Value *value, size_t width);

/* `value` with each part that holds a secret marked sensitive, for a view that may not alter text.
 */
const Value *masked_value_marks(Arena *arena, const Value *value);

/* Makes both sides of a change fit to compare and show. Either may be NULL. */
void mask_change(Arena *arena, const Value **before, const Value **after);

/* The same for the instance at `address`. It also hides the results that the type makes of a
 * sensitive argument, such as a checksum. */
void mask_instance_change(Arena *arena, const Address *address, const Value **before,
                          const Value **after);

/* The id of `instance`, which may be NULL; empty if it has none, or that holds a secret. */
Str masked_instance_id(const Address *address, const Value *instance);

#endif
