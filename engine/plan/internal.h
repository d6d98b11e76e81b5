/* Shared by the files that make a plan. */
#ifndef HCLRUN_ENGINE_PLAN_INTERNAL_H
#define HCLRUN_ENGINE_PLAN_INTERNAL_H

#include "config/import.h"
#include "engine/dependencies.h"
#include "engine/executor.h"
#include "engine/graph.h"
#include "engine/moves.h"
#include "engine/plan/candidate.h"
#include "engine/plan/limit.h"
#include "engine/plan/planner.h"
#include "engine/plan/selection.h"
#include "engine/provider_settings.h"
#include "engine/recorded_scope.h"
#include "engine/targeting.h"

/* What an import block asks for one instance. */
typedef struct {
    Str address;
    Str id;
    const Value *identity; /* or NULL */
    const Import *block;
    bool met; /* the configuration has that instance */
} PendingImport;

/* What the walk has found for one declaration, over all instances of its module. */
typedef struct {
    CandidateQueue queue; /* its diagnostics are all of the declaration's */
    size_t unfinished_blocks;
    bool failed;           /* or it needs one that did, so it is skipped in silence */
    bool pending;          /* a resource with an action */
    bool pending_upstream; /* it or something that it needs, however indirectly, is pending */
    bool defers_reads;     /* a module call whose depends_on, or an enclosing call's, is pending */
    PendingImport **imports;
    size_t import_count;
    CheckResult *checks;
    size_t check_count;
} DeclProgress;

/* A resource or data block within one module instance. */
struct PlannedBlock {
    const Decl *decl;
    ModuleInstance *module;
    bool defers_reads; /* something that the data source depends on has yet to be applied */
    bool failed;
    size_t started; /* of its instances, in the order of its expansion */
    size_t finished;
    const Value **values; /* of those that have finished */
    const Value *model;   /* the last planned object, for the next to share memory with; or NULL */
    PlannedBlock *next;   /* of those with instances to start */
};

struct Planner {
    const Run *run;
    const PlanOptions *options;
    Executor executor;
    Arena *spare_arena; /* for the next candidate; or NULL */
    ModuleTree *tree;
    RecordedScope recorded_scope;
    FreshScope apply_scope; /* the same, evaluated as apply will */
    FreshScope provider_scope;
    Priors priors;
    Targeting targeting;
    Selection selection;
    Limit *limit;       /* or NULL */
    bool is_limit_walk; /* this walk only fills that in */
    const Dependencies *dependencies;
    /* Of Change. A block reserves a range when it expands, and what it does not use stays zeroed.
     */
    GArray *changes;
    GHashTable *imports; /* of PendingImport, by address */

    /* The walk over the declarations. */
    Graph *graph;           /* a declaration's node is its order + 1 */
    DeclProgress *progress; /* by Decl.order */
    PlannedBlock *starting; /* the block whose next instance is to start; or NULL */

    /* The walk over the objects that no instance has claimed. */
    CandidateQueue removals;
    size_t next_prior;
};

/* walk.c: plans every declaration, and reports in their order. */
void plan_walk(Planner *planner);

/* Takes the value of a block's next instance, which is NULL after an error. */
void plan_instance_finished(Planner *planner, PlannedBlock *block, const Value *value);

/* instance.c: starts the next instance of `block`. */
void plan_start_instance(Planner *planner, PlannedBlock *block);

/* Stages, which fill in the candidate's change. The first leads to one of the other three. */
bool plan_action(Candidate *candidate);
bool plan_managed(Candidate *candidate);
bool plan_data(Candidate *candidate);
bool plan_external(Candidate *candidate);

/* Keeps `value` as the planned object. */
void plan_set_after(Candidate *candidate, const Value *value);

/* refresh.c: for a stage to end with. Reads what the candidate's prior object is now, then runs
 * `next`, where plan_refreshed gives that: a null value if it is gone, NULL after an error.
 * That also sets the change's `provider` and `drifted_from`. */
bool plan_refresh(Candidate *candidate, Stage *next);
const Value *plan_refreshed(Candidate *candidate);

/* triggers.c: whether the block's replace_triggered_by asks to replace the instance. */
bool plan_is_triggered(Candidate *candidate);

/* Whether -replace names the instance. */
bool plan_is_asked_to_replace(const Candidate *candidate);

/* import.c: a block's imports, before its instances and after them. False after an error. */
bool plan_read_imports(Planner *planner, const Decl *decl);
bool plan_check_imports(Planner *planner, const Decl *decl);

/* A stage: imports the instance if an import block asks for that, and leads to plan_action. */
bool plan_import(Candidate *candidate);

/* checks.c: adds to the declaration's checks, once it has been evaluated in `scope`. */
void plan_note_checks(Planner *planner, const Decl *decl, const Address *where, ModuleScope *scope);

/* external.c: whether two values of an external instance are of the same object. */
bool external_same_id(const Value *a, const Value *b);

/* removal.c: plans the end of every recorded object that no instance has claimed. */
void plan_removals(Planner *planner);

/* rollouts.c: adds the rollouts to a plan that has its changes. */
void plan_rollouts(Planner *planner, Plan *plan);

/* prefetch.c: starts to look up the hosts of a block that has been expanded, or of the objects to
 * remove, in ~/.ssh/config. */
void plan_prefetch_block(Planner *planner, const PlannedBlock *block);
void plan_prefetch_removals(Planner *planner);

/* destruction.c: for a change that deletes `prior`, checks prevent_destroy, and adds the destroy
 * steps. */
bool plan_destruction(Planner *planner, const Object *prior, Change *change, Diags *diags);

#endif
