/* What plan -json and apply -json print: one event a line, in Terraform's machine-readable shape.
 */
#ifndef HCLRUN_VIEWS_JSON_STREAM_H
#define HCLRUN_VIEWS_JSON_STREAM_H

#include "base/diag.h"
#include "base/json.h"
#include "plan/plan.h"

/* Starts an event, whose other fields the caller adds. `level` is "info", "warn" or "error". */
JsonWriter json_stream_open(const char *level, const char *type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Writes it to standard output, unflushed, and frees its text. */
void json_stream_close(JsonWriter *json);

/* A field that describes an instance. */
void json_stream_resource(JsonWriter *json, const char *name, const Address *address);

/* "create", "replace", ... */
const char *json_stream_action(Action action);

void json_stream_version(void);
void json_stream_changes(const Plan *plan);
void json_stream_plan(const Plan *plan); /* its changes, and their summary */

/* `operation` is "plan", "apply" or "destroy". */
void json_stream_summary(const char *operation, Tally tally, const char *message);
void json_stream_outputs(const Value *outputs);

/* Clears the list, and returns whether it held no error. */
bool json_stream_diagnostics(Diags *diags);

#endif
