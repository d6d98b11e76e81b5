/* The flags that say how to open the working folder and what to plan, and their reading. */
#ifndef HCLRUN_CLI_WORKDIR_FLAGS_H
#define HCLRUN_CLI_WORKDIR_FLAGS_H

#include "cli/command.h"
#include "workdir/workdir.h"

/* For Command.options. */
extern const Option variable_options[];  /* -var, -var-file, -input */
extern const Option state_options[];     /* -state */
extern const Option state_out_options[]; /* -state-out */
extern const Option lock_options[];      /* -lock, -lock-timeout */
extern const Option external_options[];  /* -external-state */
extern const Option plan_options[];      /* -destroy, -target, -replace, -refresh, ... */

#define LIMIT_HELP "Take only the instances whose key or host matches, as in 'web*,!web1'."

/* The patterns of all -limit flags; NULL if there is none. */
const char *flags_limit(const Invocation *call);

/* False with -input=false, -json or TF_INPUT=0. */
bool flags_may_ask(const Invocation *call);

/* For the working folder, with the -var and -var-file flags. */
LoadOptions flags_load_options(Invocation *call);

/* Sets up `workdir`, and opens nothing. `operation`, such as "apply", is for a command that writes
 * the state. False after an error; workdir_close may follow either way. */
bool flags_workdir(Invocation *call, const char *operation, Workdir *workdir);

/* Reads plan_options, and makes that plan. `mode` is the command's own. NULL after an error. */
const Plan *flags_plan(Invocation *call, Workdir *workdir, PlanMode mode);

#endif
