/* Shared by the files that make a plan. */
#ifndef HCLRUN_ENGINE_PLANNING_H
#define HCLRUN_ENGINE_PLANNING_H

#include "engine/ancestry.h"
#include "engine/hindsight.h"
#include "engine/moves.h"
#include "engine/planner.h"
#include "engine/selection.h"

typedef struct {
    const Run *run;
    const PlanOptions *options;
    World *world;
    Hindsight hindsight;
    Priors priors;
    Selection selection;
    const Ancestry *ancestry;
    GArray *changes; /* of Change; a slot's lie together */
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
