/* What plan, apply and destroy print, as text or, with -json, as events. */
#ifndef HCLRUN_CLI_RUN_VIEW_H
#define HCLRUN_CLI_RUN_VIEW_H

#include "cli/command.h"
#include "plan/plan.h"

/* -json, -parallelism and -compact-warnings. */
extern const Option run_options[];

void run_view_begin(const Invocation *call);
void run_view_plan(const Invocation *call, const Plan *plan, const Config *config);
void run_view_saved_plan(const Invocation *call, const Plan *plan);
void run_view_result(const Invocation *call, bool destroyed, Tally done, const Value *outputs);

/* Clears the list, and returns whether it held no error. */
bool run_view_diagnostics(Invocation *call);

#endif
