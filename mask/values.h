/* Masking the secrets in a value that lack a mark, such as a copy that terraform_data made. The
 * result is only for showing. Both return `value` itself if it holds none. */
#ifndef HCLRUN_MASK_VALUES_H
#define HCLRUN_MASK_VALUES_H

#include "mask/secrets.h"

/* Puts MASK into strings. A number, or a map with a secret in a key, is marked sensitive instead.
 */
const Value *mask_value(Secrets *secrets, Arena *arena, const Value *value);

/* Marks the strings too, so that two which differ only in a secret do not come out equal. */
const Value *mask_value_by_marks(Secrets *secrets, Arena *arena, const Value *value);

#endif
