/* The working folder as commands need it: its configuration, variables and state, and a plan from
 * these. Each function reports to `diags`, and returns false or NULL after an error. */
#ifndef HCLRUN_WORKDIR_WORKDIR_H
#define HCLRUN_WORKDIR_WORKDIR_H

#include "config/inputs.h"
#include "engine/plan/planner.h"
#include "state/backend/backend.h"

typedef struct {
    LoadOptions load;
    const char *cwd;  /* before -chdir */
    Secrets *secrets; /* is told of those in whatever is read */

    /* With `operation` set, the state is locked and may be written. */
    StateOptions state;
    const char *state_out;      /* a file for the new state, in place of the one read; or NULL */
    const char *external_state; /* Terraform's state, unless it is in the usual place */
    bool plan_waits;            /* it will be saved, or wait for approval, so it binds its steps */

    bool reaches_only_loopback; /* as in StepsOptions, like the next */
    WriteGuard *download_guard;

    size_t parallelism; /* as in Run, like the next */
    int interrupt_fd;
    /* Called as the walk of a plan starts and ends; only then need `interrupt_fd` tell of signals.
     */
    void (*watch_plan)(bool is_planning);

    /* Each is NULL if nobody may be asked. */
    bool (*ask_variable)(Arena *arena, const Decl *variable, Str *answer);
    bool (*ask_secret)(Arena *arena, const char *question, Str *answer);
} WorkdirOptions;

/* Start with the first three set, and end with workdir_close. It must not move meanwhile. */
typedef struct {
    Arena *arena;
    Diags *diags;
    WorkdirOptions options;

    const Config *config;
    const Value *inputs;
    InputOrigin *origins;   /* of the inputs, by Decl.slot */
    const Value **as_given; /* likewise */
    Span *given_at;         /* likewise */
    Backend backend;
    State *state;
    ModuleInstance *planned; /* the root module, as workdir_plan has evaluated it */
    Host host;
    Run run;
} Workdir;

/* Loads the configuration, of which there may be none. */
bool workdir_load(Workdir *workdir);

/* The same for a run. If an init has installed providers, it opens the state too, since that says
 * whose their resources are. */
bool workdir_load_for_run(Workdir *workdir);

/* Collects the root variables. If not `required`, one that has no value is unknown. */
bool workdir_inputs(Workdir *workdir, bool required);

/* Opens the store that the configuration names. If none is loaded, it is read for that alone, and
 * its other mistakes do not matter. */
bool workdir_open_state(Workdir *workdir);

/* What the engine works with, once the configuration and the state are there. */
const Run *workdir_run(Workdir *workdir);

/* Does all of the above, and evaluates the root module with resources as the state has them.
 * Whatever is missing is unknown. A declaration that fails is reported, but spoils only what uses
 * it. NULL after any other error. */
ModuleInstance *workdir_recall(Workdir *workdir);

/* All that `hclrun plan` does before it prints. `options` has what the user has asked for. */
const Plan *workdir_plan(Workdir *workdir, PlanOptions options);

/* Refuses a `path`, given by the flag `flag`, that is a configuration, variable or state file. */
bool workdir_may_overwrite(const char *flag, const char *path, Diags *diags);

void workdir_close(Workdir *workdir);

#endif
