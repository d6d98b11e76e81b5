/* One instance as it is being made or destroyed. Each stage leads to the next, at once or from a
 * callback, and the last one ends the work. */
#ifndef HCLRUN_ENGINE_APPLY_WORK_H
#define HCLRUN_ENGINE_APPLY_WORK_H

#include "engine/apply/internal.h"

typedef struct Work Work;
struct Work {
    Applier *applier;
    NodeId node;
    Task task;
    Action action;  /* never a compound one */
    bool announced; /* the reporter has been told that it started */
    Arena *arena;
    ModuleScope scope;
    const Object *prior;              /* or NULL */
    const ResourceType *type;         /* NULL if no provider has it */
    const ProviderSettings *settings; /* of an installed provider, once it is to be called */
    const ProviderRecord *record;     /* goes with `result` */
    Diags diags;
    ProviderCall call;        /* which may run on another thread */
    void (*next)(Work *work); /* the stage that takes its answer */
    const Value *result;      /* the instance's value, once it is made */
};

/* `deposed` says which recorded object is `prior`; it is empty for the current one. */
Work *work_new(Applier *applier, NodeId node, Action action, Str deposed);

void work_report(Work *work, EventKind kind, const Value *value);

/* Adds it to the tally, and reports it as done. */
void work_count_success(Work *work, const Value *value);

/* Has the provider answer `work->call`, then runs `next`; or fails, if there is no result. */
void work_call(Work *work, void (*next)(Work *work));

/* Both free the work. The second also reports the failure. */
void work_end(Work *work, bool succeeded);
void work_fail(Work *work);

#endif
