/* Shows an apply on standard output as it goes. */
#ifndef HCLRUN_VIEWS_PROGRESS_PROGRESS_H
#define HCLRUN_VIEWS_PROGRESS_PROGRESS_H

#include "plan/event.h"

typedef struct {
    bool color;
    bool json; /* one event a line, in place of text */
    bool live; /* a terminal: keeps a summary of the run below the log */
} ProgressOptions;

/* Lines are flushed on EVENT_TICK, so send one before waiting. `plan` must outlive the result. */
Reporter *progress_new(const Plan *plan, const ProgressOptions *options);

/* Takes the live summary away and flushes, so that diagnostics can be printed. */
void progress_stop(Reporter *reporter);

/* Prints the account of the steps that failed, if any did, and frees `reporter`. */
void progress_end(Reporter *reporter);

#endif
