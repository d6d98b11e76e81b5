/* The working folder as commands need it: configuration, variables and state, opened from flags.
 * Each step reports to the Invocation's diagnostics and returns false after an error. */
#ifndef HCLRUN_CLI_WORKSPACE_H
#define HCLRUN_CLI_WORKSPACE_H

#include "cli/command.h"
#include "config/scope.h"
#include "engine/run.h"

/* For Command.options. */
extern const Option variable_options[]; /* -var, -var-file, -input */
extern const Option state_options[];    /* -state, -lock, -lock-timeout */
extern const Option external_options[]; /* -external-state */

/* Start with only `call` set, and end with workspace_close. */
typedef struct {
    Invocation *call;
    const char *operation; /* set it for workspace_plan to lock the state */
    bool destroying;       /* set it for workspace_plan to act as on -destroy */
    bool refreshing;       /* likewise for -refresh-only */
    const Config *config;
    const Value *inputs;
    State *state;
    Host host;
    Run run;
} Workspace;

/* False with -input=false, -json or TF_INPUT=0. */
bool workspace_may_ask(const Workspace *workspace);

/* Loads the configuration, of which there may be none. */
bool workspace_load(Workspace *workspace);

/* Collects the root variables. If not `required`, one that has no value is unknown. */
bool workspace_inputs(Workspace *workspace, bool required);

/* Opens the store that the configuration names. If none is loaded, it is read for that alone, and
 * its other mistakes do not matter. `operation` ("apply") asks for the lock; NULL only reads. */
bool workspace_open_state(Workspace *workspace, const char *operation);

/* What the engine works with, once the configuration and the state are there. */
const Run *workspace_run(Workspace *workspace);

/* All that a console needs, in one call: the root module's names, with resources as the state has
 * them and whatever is missing unknown. Sets up `host`. NULL after an error. */
Scope *workspace_console_scope(Workspace *workspace);

/* All that `hclrun plan` does before it prints, for a command that takes plan_options too. */
extern const Option plan_options[]; /* -destroy, -target, -replace, -refresh, ... */
const Plan *workspace_plan(Workspace *workspace);

void workspace_close(Workspace *workspace);

#endif
