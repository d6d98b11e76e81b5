/* The working folder as commands need it: configuration, variables and state, opened from flags.
 * Each step reports to the Invocation's diagnostics and returns false after an error. */
#ifndef HCLRUN_CLI_WORKDIR_H
#define HCLRUN_CLI_WORKDIR_H

#include "cli/backend.h"
#include "config/inputs.h"
#include "engine/module_tree.h"

/* For Command.options. */
extern const Option variable_options[];  /* -var, -var-file, -input */
extern const Option state_options[];     /* -state */
extern const Option state_out_options[]; /* -state-out */
extern const Option lock_options[];      /* -lock, -lock-timeout */
extern const Option external_options[];  /* -external-state */

/* Start with only `call` set, and end with workdir_close. */
typedef struct {
    Invocation *call;
    const char *operation;  /* set it to lock the state */
    bool destroying;        /* set it for workdir_plan to act as on -destroy */
    bool refreshing;        /* likewise for -refresh-only */
    bool ignores_state_out; /* set it if -state-out has another meaning */
    const Config *config;
    const Value *inputs;
    InputOrigin *origins;   /* of the inputs, by Decl.slot */
    const Value **as_given; /* likewise */
    StateOptions access;    /* how `state` was opened */
    State *state;
    State *other;             /* a second one that is open, or NULL */
    TerraformState terraform; /* with no name until it has been read */
    ModuleInstance *planned;  /* the root module, as workdir_plan has evaluated it */
    Host host;
    Run run;
} Workdir;

/* False with -input=false, -json or TF_INPUT=0. */
bool workdir_may_ask(const Workdir *workdir);

/* Refuses a `path`, given by `flag`, that is a configuration, variable or state file. */
bool workdir_may_overwrite(Invocation *call, const char *flag, const char *path);

/* For the working folder, with the -var and -var-file flags of `call`. */
LoadOptions workdir_load_options(Invocation *call);

/* Loads the configuration, of which there may be none. */
bool workdir_load(Workdir *workdir);

/* Reads a saved plan, and loads the configuration that it holds. NULL after an error. */
Plan *workdir_load_plan(Workdir *workdir, const char *path);

/* Collects the root variables. If not `required`, one that has no value is unknown. */
bool workdir_inputs(Workdir *workdir, bool required);

/* Opens the store that the configuration names. If none is loaded, it is read for that alone, and
 * its other mistakes do not matter. `operation` ("apply") asks for the lock; NULL only reads. */
bool workdir_open_state(Workdir *workdir, const char *operation);

/* Opens a second state file in the same way, unless `path` names the first. NULL after an error. */
State *workdir_other_state(Workdir *workdir, const char *path);

/* What the engine works with, once the configuration and the state are there. */
const Run *workdir_run(Workdir *workdir);

/* Does all of the above, and evaluates the root module with resources as the state has them.
 * Whatever is missing is unknown. A declaration that fails is reported, but
 * spoils only what uses it. NULL after any other error. */
ModuleInstance *workdir_recall(Workdir *workdir);

/* Refuses to start a state of hclrun's own while another store has what the configuration made. */
bool workdir_check_takeover(Workdir *workdir);

/* All that `hclrun plan` does before it prints, for a command that takes plan_options too. */
extern const Option plan_options[]; /* -destroy, -target, -replace, -refresh, ... */
const Plan *workdir_plan(Workdir *workdir);

void workdir_close(Workdir *workdir);

#endif
