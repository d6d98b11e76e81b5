/* Shared by the files that apply a plan. */
#ifndef HCLRUN_ENGINE_APPLY_INTERNAL_H
#define HCLRUN_ENGINE_APPLY_INTERNAL_H

#include "engine/apply/apply.h"
#include "engine/apply/turns.h"
#include "engine/executor.h"
#include "engine/provider_settings.h"
#include "engine/recorded_scope.h"
#include "steps/fleet/logins.h"

/* What this apply has found for the destroy steps of an instance. */
typedef struct {
    Task task;
    const Value *values;
} FoundValues;

typedef struct {
    const Run *run;
    Reporter *reporter;
    Executor executor;
    ModuleTree *tree;
    Schedule *schedule;
    FreshScope step_scope; /* for destroy steps */
    FreshScope provider_scope;
    GHashTable *results; /* by address: each instance's value as other blocks see it */
    Str *deposed;        /* by the change's number: the key that its old object was given */
    NodeQueue waiting;   /* instances that are ready, but for -parallelism */
    NodeQueue checks; /* the data sources of check blocks, which wait until nothing else is left */
    Turns *turns;
    LoginDemand *logins;
    FoundValues *found_values;
    size_t found_value_count;
    Tally done;
} Applier;

/* Both lead to one call of apply_task_ended, at once or from runner_dispatch. */
void apply_make(Applier *applier, NodeId node);
void apply_destroy(Applier *applier, NodeId node);

/* At the end: a file that a destroy step reads may be one that this apply has written. */
void apply_reread_files(Applier *applier);

void apply_task_ended(Applier *applier, NodeId node, bool succeeded);

/* If the state cannot be written, nothing more may start. */
bool apply_commit(Applier *applier);

#endif
