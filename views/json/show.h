/* States and plans in the shapes of `terraform show -json`. As there, sensitive values are in it.
 */
#ifndef HCLRUN_VIEWS_JSON_SHOW_H
#define HCLRUN_VIEWS_JSON_SHOW_H

#include "config/config.h"
#include "plan/plan.h"
#include "state/tfstate/tfstate.h"

/* Each writes one object. */
void show_json_state(JsonWriter *json, Arena *arena, const Snapshot *snapshot);
void show_json_plan(JsonWriter *json, Arena *arena, const Plan *plan, const Config *config);

/* As an action_reason, or NULL. */
const char *show_json_reason(Reason reason);
void show_json_outputs(JsonWriter *json, const Value *outputs);

#endif
