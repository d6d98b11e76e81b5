/* One reading of an instance's facts, from the host of its resource's connection. */
#ifndef HCLRUN_STEPS_FACTS_QUERY_H
#define HCLRUN_STEPS_FACTS_QUERY_H

#include "comm/posix/inquiry.h"
#include "steps/evaluate.h"

/* Fill in up to `context`. It must not move, and lives in the scope's arena. */
typedef struct {
    StepScope scope;
    Runner *runner;
    void (*done)(void *context); /* called from runner_dispatch */
    void *context;

    Step step; /* one with no arguments, for its connection */
    Target target;
    const Value *facts; /* in the run's arena; NULL after `failure` */
    CommError failure;

    Job job;
    Inquiry *inquiry;
    const Answer *answer;
    GString *output;
} FactsQuery;

/* Sets `step`. False after an error; its connection may yet be unknown. */
bool facts_query_evaluate(FactsQuery *query, Diags *diags);

/* Call it once `target` is resolved. */
void facts_query_start(FactsQuery *query);

/* Says where and why it has failed. The text is not masked yet. */
Diag *facts_query_report(const FactsQuery *query, Severity severity, Str address, Diags *diags);

#endif
