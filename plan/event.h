/* What an apply tells whoever is watching. All text has had its secrets masked, is valid UTF-8 and
 * holds no control sequence. */
#ifndef HCLRUN_PLAN_EVENT_H
#define HCLRUN_PLAN_EVENT_H

#include "plan/plan.h"

typedef enum {
    EVENT_INSTANCE_STARTED,
    EVENT_INSTANCE_DONE,
    EVENT_INSTANCE_FAILED,
    EVENT_INTERRUPTED,
    EVENT_QUESTION, /* the user is about to be asked something */
    EVENT_TICK,     /* several times a second while something runs */

    EVENT_STEP_QUEUED, /* the next commit says that it has started; it may yet be dropped */
    EVENT_STEP_STARTED,
    EVENT_STEP_CONNECTED, /* `text` is user@host:port; once for each login */
    EVENT_STEP_NOTICE,    /* `text` is hclrun's own word, such as why it tries again */
    EVENT_STEP_OUTPUT,    /* `text` is one line */
    EVENT_STEP_TRANSFER,  /* see `bytes_done` */
    EVENT_STEP_DONE,
    EVENT_STEP_FAILED, /* `text` is the reason; see `outcome` */
} EventKind;

/* What becomes of a step that failed. */
typedef enum {
    FAILURE_IGNORED,       /* on_failure = continue */
    FAILURE_RESUME,        /* the next apply starts at this step */
    FAILURE_REPLACE,       /* the instance is tainted */
    FAILURE_SETTLE,        /* the user must say whether it ran */
    FAILURE_DESTROY_AGAIN, /* the instance stays, and its destroy steps run again */
} FailureOutcome;

/* Good only during the call. */
typedef struct {
    EventKind kind;
    const Change *change;
    Action action;      /* the half of a replacement that is meant: never a compound action */
    const Value *value; /* the instance as far as it is known, or NULL */

    const PlannedStep *step; /* as it runs, with what the plan did not yet know */
    Str text;
    bool is_stderr;
    uint64_t bytes_done;
    uint64_t bytes_total; /* 0 if it is not known */
    FailureOutcome outcome;
} Event;

typedef struct Reporter Reporter;
struct Reporter {
    void (*report)(Reporter *reporter, const Event *event);
};

#endif
