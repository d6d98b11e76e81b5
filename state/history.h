/* Past applies and their steps, as the log of runs holds them. Text that is not known is empty. */
#ifndef HCLRUN_STATE_HISTORY_H
#define HCLRUN_STATE_HISTORY_H

#include "state/state.h"

enum {
    HISTORY_LENGTH = 100
};

typedef enum {
    OUTCOME_UNFINISHED, /* it is still going, or hclrun was killed */
    OUTCOME_SUCCEEDED,
    OUTCOME_FAILED,
    OUTCOME_INTERRUPTED,
} Outcome;

extern const char *const outcome_names[OUTCOME_INTERRUPTED + 1];

typedef struct {
    int64_t number; /* from 1 */
    int64_t time;   /* seconds since 1970 */
    int64_t duration_ms;
    Str command; /* "apply", with the flags that choose instances */
    Str user;
    Str machine;
    Str commit;
    Outcome outcome;
    Str error; /* the summary of the first */
    int64_t added, changed, destroyed;
} PastRun;

typedef struct {
    Str address;
    Str step; /* its number from 1, or its name in quotes, and its type */
    Str host;
    int64_t time;
    int64_t duration_ms;
    Outcome outcome;
    Str error;
    Str output; /* its end */
} PastStep;

/* These last from the next commit. With no `step`, that number is taken back. */
void history_put_run(State *state, const PastRun *run);
void history_put_step(State *state, int64_t run, size_t number, const PastStep *step);

/* Sets the number of a new run, and has the next commit drop those that it pushes out. */
bool history_begin_run(State *state, PastRun *run, Diags *diags);

/* Oldest first. What is damaged is passed over. */
bool history_runs(State *state, Arena *arena, PastRun **runs, size_t *count, Diags *diags);
bool history_steps(State *state, Arena *arena, int64_t run, PastStep **steps, size_t *count,
                   Diags *diags);

#endif
