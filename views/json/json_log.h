/* What plan -json and apply -json print: one event a line, in Terraform's machine-readable shape.
 */
#ifndef HCLRUN_VIEWS_JSON_JSON_LOG_H
#define HCLRUN_VIEWS_JSON_JSON_LOG_H

#include "base/diag.h"
#include "base/json.h"
#include "plan/plan.h"

/* Starts an event, whose other fields the caller adds. `level` is "info", "warn" or "error". */
JsonWriter json_log_open(const char *level, const char *type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Writes it to standard output, unflushed, and frees its text. */
void json_log_close(JsonWriter *json);

/* A field that describes an instance. */
void json_log_resource(JsonWriter *json, const char *name, const Address *address);

/* "create", "replace", ... */
const char *json_log_action(Action action);

void json_log_version(void);
void json_log_changes(const Plan *plan);
void json_log_plan(const Plan *plan); /* its changes, and their summary */

/* `operation` is "plan", "apply" or "destroy". */
void json_log_summary(const char *operation, Tally tally, const char *message);
void json_log_outputs(const Value *outputs);

/* Clears the list, and returns whether it held no error. */
bool json_log_diagnostics(Diags *diags);

#endif
