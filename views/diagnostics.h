/* Errors and warnings as text, as one-liners and as JSON. */
#ifndef HCLRUN_VIEWS_DIAGNOSTICS_H
#define HCLRUN_VIEWS_DIAGNOSTICS_H

#include "base/diag.h"
#include "base/json.h"

/* The place, the source line with the culprit underlined, the values, the detail and the hint. */
void diagnostic_text(GString *out, const Diag *diag, bool color);

/* `file:line:col: error: ...` and a newline. */
void diagnostic_short(GString *out, const Diag *diag);

/* The field "range", as a diagnostic has it. */
void range_json(JsonWriter *json, Span span);

/* An object in the shape of `terraform validate -json`. */
void diagnostic_json(JsonWriter *json, const Diag *diag);

/* Prints the list as text on standard error, warnings first, and clears it. `color` is the
 * Invocation's. Returns whether it held no error. */
bool diagnostics_flush(Diags *diags, bool color);

#endif
