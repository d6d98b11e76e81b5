/* One command on an instance's host, outside any plan, and with nothing recorded. */
#ifndef HCLRUN_STEPS_FLEET_AD_HOC_H
#define HCLRUN_STEPS_FLEET_AD_HOC_H

#include "steps/steps.h"

typedef struct {
    const char *const *words; /* one is a shell command; several are passed each as it is */
    size_t word_count;
    bool sudo;
} AdHocCommand;

/* All text has had its secrets masked. */
typedef struct {
    Str address;
    Str host;      /* user@host:port; or empty */
    int exit_code; /* -1 if there is an `error` */
    Str out;
    Str err;
    Str error; /* why the command did not run to its end; or empty */
} AdHocResult;

typedef struct {
    const AdHocCommand *command;
    Str address;
    StepOwner owner; /* whose resource has a connection block */
    const Value *self;
    /* Called once: from runner_dispatch, or before steps_run_ad_hoc returns. The result is good
     * only during the call. */
    void (*done)(void *context, const AdHocResult *result);
    void *context;
} AdHocRequest;

/* `diags` gets the faults of the connection. `request` is copied. */
void steps_run_ad_hoc(Steps *steps, Runner *runner, const AdHocRequest *request, Diags *diags);

#endif
