/* Shared by the files that make a plan. */
#ifndef HCLRUN_ENGINE_PLAN_INTERNAL_H
#define HCLRUN_ENGINE_PLAN_INTERNAL_H

#include "config/import.h"
#include "engine/dependencies.h"
#include "engine/moves.h"
#include "engine/plan/planner.h"
#include "engine/recorded_scope.h"
#include "engine/targeting.h"

/* What an import block asks for one instance. */
typedef struct {
    Str address;
    Str id;
    const Import *block;
    bool met; /* the configuration has that instance */
} PendingImport;

typedef struct {
    const Run *run;
    const PlanOptions *options;
    ModuleTree *tree;
    RecordedScope recorded_scope;
    RecordedScope apply_scope; /* the same, evaluated as apply will */
    Priors priors;
    Targeting targeting;
    const Dependencies *dependencies;
    GArray *changes;               /* of Change; a slot's lie together */
    GHashTable *imports;           /* by address */
    PendingImport **block_imports; /* those of the block that is being planned */
    size_t block_import_count;
    CheckResult *checks;
    size_t check_count;
} Planner;

/* One instance of a resource or data block, as it is being planned. */
typedef struct {
    Planner *planner;
    ModuleInstance *module;
    const Decl *decl;
    ModuleScope scope;
    Evaluator ev;
    const Object *prior; /* or NULL */
    bool must_wait;      /* something that a data source depends on has yet to be applied */
    const Value *model;  /* the instance before, to share memory with; or NULL */
    Change change;
} Candidate;

/* Each fills in the candidate's change, and returns false after an error. */
bool plan_managed(Candidate *candidate);
bool plan_data(Candidate *candidate);
bool plan_external(Candidate *candidate);

/* A block's imports: before its instances, for each of them, and after all. False after an error.
 */
bool plan_read_imports(Planner *planner, const Decl *decl);
bool plan_import(Candidate *candidate);
bool plan_check_imports(Planner *planner);

/* Adds to Planner.checks, once `decl` has been evaluated in `scope`. */
void plan_note_checks(Planner *planner, const Decl *decl, const Address *where, ModuleScope *scope);

/* Whether -replace names the instance. */
bool plan_is_asked_to_replace(const Candidate *candidate);

/* Whether two values of an external instance are of the same object. */
bool external_same_id(const Value *a, const Value *b);

/* Adds the creation steps that are due, if the block has any. They make an update of no action. */
bool plan_steps(Candidate *candidate, const Object *prior);

/* Plans the end of every recorded object that no instance has claimed. */
void plan_removals(Planner *planner);

/* For a change that deletes `prior`: checks prevent_destroy, and adds the destroy steps. */
bool plan_destruction(Planner *planner, const Object *prior, Change *change);

/* The recorded value as it is now: a null value if the object is gone, NULL after an error. */
const Value *plan_refresh(const Planner *planner, const Object *prior, Span span);

#endif
