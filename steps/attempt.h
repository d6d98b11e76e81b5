/* One step while it runs: its job, its output, and further attempts. It knows nothing of the plan
 * that asked for it, or of the state that records it. */
#ifndef HCLRUN_STEPS_ATTEMPT_H
#define HCLRUN_STEPS_ATTEMPT_H

#include "mask/lines.h"
#include "plan/event.h"
#include "steps/step.h"

enum {
    LAST_WORDS = 3 /* lines of output that the error of an ensure step repeats */
};

typedef struct Attempt Attempt;

typedef struct {
    Attempt *attempt;
    Lines lines;
    GString *captured; /* NULL unless the step captures */
} AttemptStream;

/* Fill in up to `context`. It must not move, and lives in the step's arena. */
struct Attempt {
    Step step;
    Runner *runner;
    Str label; /* whose step it is, for errors */
    bool runs_once;
    const bool *stopped; /* once this is true, it is not tried again */
    /* The event's `change`, `action` and `value` are the callee's to fill in. */
    void (*report)(const Attempt *attempt, Event *event);
    /* Called from runner_dispatch, after the last attempt, when every source is hashed. */
    void (*finished)(Attempt *attempt);
    void *context;

    Job job;
    PlannedStep shown;
    AttemptStream streams[2];
    JobResult result; /* its error's text is masked, and in the step's arena */
    int64_t attempts;
    const char *host_key; /* of the machine that it logged in to; or NULL */
    bool has_begun;       /* in this attempt or an earlier one */
    bool announced;
    bool withheld;   /* it uses a secret that cannot be masked */
    bool overflowed; /* it wrote more than can be captured */

    /* For an ensure step. */
    struct Ensure *ensure; /* what its job rests on */
    Str announcement;
    /* Optional: takes the place of `finished` after a success, and ends in that or attempt_fail. */
    void (*confirm)(Attempt *attempt);
    bool wants_new_look; /* it has finished with attempts left, each of which starts with a look */
    GString *last_words[LAST_WORDS];
    size_t line_count;
};

/* Makes the job from a step that has been evaluated. `target` is NULL for a local one. False after
 * an error. */
bool attempt_prepare(Attempt *attempt, const Target *target, Diags *diags);

/* Whether `next` may be sent without waiting to hear of `attempt`. */
bool attempt_can_lead(const Attempt *attempt);
bool attempt_can_follow(const Attempt *attempt, const Attempt *next);

/* Starts a chain. For `tag`, see Job; with NULL the jobs keep theirs. */
void attempts_start(Attempt *const *attempts, size_t count, const char *tag);

/* Ends the current attempt with an error that no job of its own has reported. */
void attempt_fail(Attempt *attempt, CommErrorKind kind, const char *text);

/* Whether it may have taken effect, although it did not succeed. */
bool attempt_outcome_is_unknown(const Attempt *attempt);

/* What it captured; or NULL. */
const Value *attempt_captured(Arena *arena, const Attempt *attempt);

/* Reports the end of the step. After a failure, also adds and returns an entry that says where and
 * why. */
void attempt_report_success(Attempt *attempt);
Diag *attempt_report_failure(Attempt *attempt, FailureOutcome outcome, Diags *diags);

/* Only the events, for a step that could not be prepared. `reason` is masked already. */
void attempt_report_unprepared(Attempt *attempt, FailureOutcome outcome, const char *reason);

#endif
