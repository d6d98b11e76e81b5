/* One instance as it is being planned. It goes through stages, and between two of them may wait for
 * its provider while others go on. Each has its own arena and diagnostics for that reason. */
#ifndef HCLRUN_ENGINE_PLAN_CANDIDATE_H
#define HCLRUN_ENGINE_PLAN_CANDIDATE_H

#include "engine/module_tree.h"
#include "providers/provider.h"

typedef struct Planner Planner;
typedef struct PlannedBlock PlannedBlock;
typedef struct Candidate Candidate;

/* Candidates that finish in the order in which they were made, whichever is answered first. That
 * keeps the order of changes and diagnostics fixed. A zeroed queue is empty. */
typedef struct {
    Candidate *first;
    Candidate *last;
    size_t length;
    Diags diags; /* of those that have finished */
} CandidateQueue;

/* False after an error. It is the last stage, unless it ends with candidate_call. */
typedef bool Stage(Candidate *candidate);

struct Candidate {
    Planner *planner;
    const Decl *decl;    /* for a removal, NULL if the block is gone */
    PlannedBlock *block; /* NULL for a removal, which has no `scope` or `ev` either */
    ModuleScope scope;
    Evaluator ev;
    const Object *prior;              /* or NULL */
    const ProviderSettings *settings; /* of its block's installed provider; or NULL */
    Stage *after_refresh;
    bool is_left_out; /* by -target, -exclude or -limit */
    bool failed;
    Change change;
    /* Optional: runs after the last stage. True if it waits, and will call candidate_resume. */
    bool (*look)(Candidate *candidate);
    const Look *seen; /* on its hosts; or NULL */

    Arena *arena; /* until it finishes */
    Diags diags;
    ProviderCall call; /* the latest, with its answer */

    /* For candidate.c alone. */
    CandidateQueue *queue;
    Candidate *behind; /* in the queue */
    Stage *next_stage;
    void (*finish)(Candidate *candidate);
    bool awaits_finish;
};

/* Whether the limits let another candidate start in `queue`. */
bool candidate_may_start(const Planner *planner, const CandidateQueue *queue);

/* Adds one to the end of `queue`. Fill it in, then start it. */
Candidate *candidate_new(Planner *planner, CandidateQueue *queue);

/* Runs the stages from `first` on. Then, failed or not, and once all ahead of it in its queue have
 * finished, calls `finish` and frees the candidate. That may be before this function returns. */
void candidate_start(Candidate *candidate, Stage *first, void (*finish)(Candidate *candidate));

/* For a stage to end with: has the provider answer `candidate->call`, then runs `next`. */
bool candidate_call(Candidate *candidate, Stage *next);

void candidate_resume(void *candidate);

/* Moves the diagnostics of `queue` to the run's. An interrupted plan reports none: most would only
 * say that a program was ended. */
void candidate_queue_report(const Planner *planner, CandidateQueue *queue);

#endif
