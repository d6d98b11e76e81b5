/* What an apply is doing, gathered from its events for the views that show it. */
#ifndef HCLRUN_VIEWS_PROGRESS_STATUS_H
#define HCLRUN_VIEWS_PROGRESS_STATUS_H

#include "plan/event.h"

enum {
    TAIL_LINES = 5,
    TAIL_WIDTH = 300,
};

/* An instance that is being worked on. Times are g_get_monotonic_time's. */
typedef struct {
    GList link; /* in ApplyStatus.running, or ApplyStatus.failures */
    const Change *change;
    Action action;
    int64_t began;
    int64_t last_reminder;

    /* Its current step. */
    char *step; /* such as `step "token" (remote-exec)`; NULL between steps */
    char *host; /* or NULL */
    uint64_t bytes_done;
    uint64_t bytes_total;
    GString *tail[TAIL_LINES]; /* its last lines of output, as a ring */
    size_t line_count;
    char *reason; /* why it failed, or NULL */
    FailureOutcome outcome;
} Activity;

typedef struct {
    GHashTable *activities; /* by Change */
    GQueue running;         /* oldest first */
    GQueue failures;        /* those that a step ended */
    size_t total, done, failed;
    int64_t began;
    bool interrupted;
} ApplyStatus;

void apply_status_init(ApplyStatus *status, const Plan *plan);
void apply_status_clear(ApplyStatus *status);

/* The activity that `event` is about, which starts with its first event; or NULL. */
Activity *apply_status_find(ApplyStatus *status, const Event *event);

/* Takes note of `event`. If that ends `activity`, it must not be used again. */
void apply_status_update(ApplyStatus *status, Activity *activity, const Event *event);

size_t apply_status_waiting(const ApplyStatus *status);

/* As Terraform writes it: "4s", "1m30s". */
typedef struct {
    char text[32];
} Elapsed;

int64_t seconds_since(int64_t time);
Elapsed elapsed_since(int64_t time);

/* The words for one action, as Terraform has them. */
typedef struct {
    const char *doing;   /* Creating */
    const char *ongoing; /* creating */
    const char *noun;    /* Creation */
} ActionWords;

const ActionWords *action_words(Action action);

#endif
