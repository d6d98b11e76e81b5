/* What `hclrun log` prints. */
#ifndef HCLRUN_VIEWS_HISTORY_H
#define HCLRUN_VIEWS_HISTORY_H

#include "state/history.h"

typedef struct {
    const PastRun *run;
    bool has_steps; /* they were asked for, though there may be none */
    const PastStep *steps;
    size_t step_count;
} HistoryEntry;

void history_view_text(const HistoryEntry *entry, bool color);

/* One line. */
void history_view_json(const HistoryEntry *entry);

#endif
