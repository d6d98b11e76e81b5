/* Planning: the look at an instance's hosts, which comes before its steps are judged. */
#ifndef HCLRUN_STEPS_PLAN_LOOK_H
#define HCLRUN_STEPS_PLAN_LOOK_H

#include "steps/plan/privacy.h"
#include "steps/records.h"

typedef enum {
    FINDING_HOLDS,
    FINDING_DIFFERS,
    FINDING_PROBLEM, /* it cannot be made so, unless an earlier step changes that */
    FINDING_SILENCE, /* the host did not answer, or refused the login */
    FINDING_REFUSAL, /* the host must not be used: it has another key, or no Unix shell */
} FindingKind;

/* What was seen of one ensure step. Its text is masked. */
typedef struct {
    FindingKind kind;
    Str text;               /* why it differs; or what went wrong, as in CommError */
    PlannedStep heading;    /* with the lines that differ; in the run's arena */
    Str endpoint;           /* see step_endpoint */
    Str source_writer;      /* who may rewrite its source in this apply; or empty */
    const ShownFile *shown; /* whose content those lines show; or NULL */
    bool drops_debts;
} Finding;

/* NULL if the step was not looked at. `look` may be NULL. */
const Finding *look_finding(const Look *look, const PairedStep *paired);

/* Resolves the step's host for a login in a plan. False if there is no logging in yet. The reason
 * comes up again when the step is planned. */
bool look_resolve(Steps *steps, const Step *step, Target *target);

#endif
