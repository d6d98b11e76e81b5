/* Works out what a run will do. It reads files and data sources, and changes nothing. */
#ifndef HCLRUN_ENGINE_PLAN_PLANNER_H
#define HCLRUN_ENGINE_PLAN_PLANNER_H

#include "engine/module_tree.h"
#include "state/snapshot.h"

typedef enum {
    PLAN_NORMAL,
    PLAN_DESTROY,
    PLAN_REFRESH_ONLY, /* brings the state and the outputs up to date, and does nothing else */
} PlanMode;

typedef struct {
    PlanMode mode;
    bool refresh;    /* look at what the recorded objects are now */
    bool for_saving; /* fill in Plan.checks */
    const Value *inputs;
    const Value *const *settled; /* what config_validate returned */
    const Address *targets;
    size_t target_count;
    const Address *excludes;
    size_t exclude_count;
    const char *limit; /* the patterns of -limit, or NULL */
    const Address *replace;
    size_t replace_count;
    const Snapshot *external;  /* Terraform's state; NULL if there is no such file */
    const char *external_path; /* for messages */
    Str external_backend;      /* likewise: as backend_hiding_terraform gives it */
    ModuleInstance **root;     /* receives the values as planned, unless it is NULL */
} PlanOptions;

/* NULL after an error. The plan lives in the run's arena. */
Plan *plan_make(const Run *run, const PlanOptions *options);

#endif
