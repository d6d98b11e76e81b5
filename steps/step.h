/* One provisioner block, evaluated for one instance. */
#ifndef HCLRUN_STEPS_STEP_H
#define HCLRUN_STEPS_STEP_H

#include "config/evaluate.h"
#include "mask/secrets.h"
#include "steps/connection/connection.h"
#include "steps/digests/source_hash.h"

/* A local file or folder that a step reads. */
typedef struct {
    const char *path;
    Str written; /* before ~ is expanded */
    Span span;
    bool sensitive;
    bool ephemeral;
    bool is_old;            /* `path` is one of StepOwner.old_sources */
    const SourceTree *tree; /* the caller's to look up */
} StepSource;

typedef struct {
    Arena *arena; /* holds all of it */
    Secrets *secrets;
    const Provisioner *provisioner;
    const StepType *type;
    const StepItem *item; /* or NULL */
    uint32_t number;      /* its place among its instance's steps and their items */
    bool lacks_host;
    bool skipped;          /* its `if` is false, or it is a head whose items run in its place */
    const Expr *undecided; /* its `if` or `for_each`, if that is not known; otherwise NULL */

    /* The rest is set only if the step could be evaluated. */
    bool evaluated;
    Arguments arguments;
    Connection connection; /* empty for a local step */
    Hop destination;       /* see target_destination */
    StepSource *sources;
    size_t source_count;
    SourceRules source_rules;
} Step;

/* Whether nothing in the step or its connection is unknown; otherwise reports what is. */
bool step_is_known(const Step *step, Diags *diags);

/* Every source must have its tree. */
Fingerprint step_fingerprint(const Step *step);

/* The part of that which says where a step of `type` goes. */
void step_fingerprint_host(Fingerprint *print, const Schema *type, const Hop *hop, Arena *arena);

/* Its arguments, with the path that each source is read from. */
Arguments step_arguments_with_sources(const Step *step);

/* A call of nothing, with what any job of the step has: where, as whom and for how long. */
Job step_job(const Step *step, const Target *target);

/* Its host and port as one text; empty while they are not known. */
Str step_endpoint(Arena *arena, const Step *step);

/* Whether a source is missing or unreadable. */
bool step_lacks_source(const Step *step);

#endif
