/* A student's files, planned from an empty state. Only for use in the sandbox. */
#ifndef HCLRUN_LEARN_TRIAL_H
#define HCLRUN_LEARN_TRIAL_H

#include "learn/work.h"
#include "workdir/workdir.h"

typedef struct {
    Diags diags; /* of the files */
    Workdir workdir;
    const Plan *plan; /* NULL after an error, or if there is no configuration */
    /* As planned, or else as far as it can be evaluated. NULL if the files do not even load. */
    ModuleInstance *root;
    Scope *scope; /* of `root`, with its outputs */
} Trial;

/* `variables` is a variable file, or NULL. The trial ends with `arena`. */
Trial *trial_run(Arena *arena, Secrets *secrets, const Work *work, const Source *variables);

/* For a trial that has its root. */
Evaluator trial_evaluator(Trial *trial, Diags *diags);

#endif
