/* One step while it runs: its job, its output, and further attempts. */
#ifndef HCLRUN_STEPS_ATTEMPT_H
#define HCLRUN_STEPS_ATTEMPT_H

#include "mask/lines.h"
#include "steps/step.h"

typedef struct Flight Flight;

typedef struct {
    Flight *flight;
    Lines lines;
    GString *captured; /* NULL unless the step captures */
} FlightStream;

/* Fill in up to `context`. It must not move, and lives in the step's arena. */
struct Flight {
    Step step;
    Runner *runner;
    Event model; /* the fields that all its events share */
    bool runs_once;
    /* Called from runner_dispatch, after the last attempt, when every source is hashed. */
    void (*landed)(Flight *flight);
    void *context;

    Job job;
    Target target;
    PlannedStep shown;
    FlightStream streams[2];
    JobResult result; /* its error's text is masked, and in the step's arena */
    int64_t attempts;
    bool announced;
    bool withheld;   /* it uses a secret that cannot be masked */
    bool overflowed; /* it wrote more than can be captured */
};

/* Makes the job from a step that has been evaluated. False after an error. */
bool flight_prepare(Flight *flight, Diags *diags);

/* Whether `next` may be sent without waiting to hear of `flight`. */
bool flight_can_lead(const Flight *flight);
bool flight_can_follow(const Flight *flight, const Flight *next);

/* Starts a chain. */
void flights_start(Flight *const *flights, size_t count);

/* Whether it may have taken effect, although it did not succeed. */
bool flight_outcome_is_unknown(const Flight *flight);

/* What it captured, in the run's arena; or NULL. */
const Value *flight_captured(const Flight *flight);

/* Tells of the end of the step. After a failure, also adds an entry that says where and why. */
void flight_report_success(Flight *flight);
void flight_report_failure(Flight *flight, Sequel sequel, Diags *diags);

/* Only tells, for a step that could not be prepared. `reason` is masked already. */
void flight_report_unprepared(Flight *flight, Sequel sequel, const char *reason);

#endif
