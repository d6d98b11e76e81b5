/* The ways of showing an apply. Each is called before the status takes note of the event. */
#ifndef HCLRUN_VIEWS_PROGRESS_INTERNAL_H
#define HCLRUN_VIEWS_PROGRESS_INTERNAL_H

#include "views/progress/status.h"

/* The log. A reminder says that `activity` is still going on. */
void progress_text(GString *out, const Activity *activity, const Event *event, bool color);
void progress_text_reminder(GString *out, const Activity *activity, bool color);

/* The same, as JSON on standard output. */
void progress_json(const Activity *activity, const Event *event);
void progress_json_reminder(const Activity *activity);

/* The summary that stays below the log at a terminal. Returns the number of lines, which is at
 * most `rows`. */
int progress_summary(GString *out, const ApplyStatus *status, int rows, bool color);

/* Which steps failed, what they last said, and what comes next. */
void progress_account(GString *out, const ApplyStatus *status, bool color);

#endif
