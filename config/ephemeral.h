/* Ephemeral values may reach steps, connections and providers, but never a saved plan or the state.
 */
#ifndef HCLRUN_CONFIG_EPHEMERAL_H
#define HCLRUN_CONFIG_EPHEMERAL_H

#include "base/diag.h"
#include "schema/schema.h"

/* Reports and returns false if `marks`, those of the value at `span`, say that it is ephemeral.
 * `place` is such as "An output". */
bool ephemeral_refuse(Diags *diags, Marks marks, Span span, const char *place);

/* The same for each argument and nested block of a resource, but for write-only ones. */
bool ephemeral_refuse_arguments(Arena *arena, Diags *diags, const Arguments *arguments);

#endif
