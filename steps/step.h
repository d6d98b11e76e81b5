/* One provisioner block, evaluated for one instance. */
#ifndef HCLRUN_STEPS_STEP_H
#define HCLRUN_STEPS_STEP_H

#include "steps/connection/connection.h"
#include "steps/context.h"

typedef enum {
    RERUN_NEVER, /* the default in a .tf file */
    RERUN_ON_CHANGE,
    RERUN_ONCE,
    RERUN_ALWAYS,
} Rerun;

/* A local file or folder that a step reads. */
typedef struct {
    const char *path;
    Str written; /* before ~ is expanded */
    Span span;
    bool sensitive;
    const SourceTree *tree; /* the caller's to look up */
} StepSource;

typedef struct {
    Steps *steps;
    Arena *arena; /* holds all of it */
    const Provisioner *provisioner;
    const ProvisionerType *type;
    uint32_t number;
    bool lacks_host;

    /* The rest is set only if the step could be evaluated. */
    bool evaluated;
    Arguments arguments;
    Connection connection; /* empty for a local step */
    Hop destination;       /* see target_destination */
    StepSource *sources;
    size_t source_count;
} Step;

/* What the steps of one instance are evaluated in. */
typedef struct {
    Steps *steps;
    const StepOwner *owner;
    Arena *arena;
    const Value *self;
    /* The resource's connection, once a step has needed it. Zero it when `self` changes, or a step
     * may have changed a file. */
    Connection shared;
} StepScope;

/* Only that argument, which decides whether the others matter. It must be known when planning. */
Rerun step_rerun(StepScope *scope, uint32_t number, Diags *diags);

/* Arguments may be unknown. Returns `step->evaluated`. */
bool step_evaluate(StepScope *scope, uint32_t number, Step *step, Diags *diags);

/* Whether nothing in the step or its connection is unknown; otherwise reports what is. */
bool step_is_known(const Step *step, Diags *diags);

/* Every source must have its tree. */
Fingerprint step_fingerprint(const Step *step);

/* Whether a source is missing or unreadable. */
bool step_lacks_source(const Step *step);

#endif
