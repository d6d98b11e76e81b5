/* What `hclrun run` prints. */
#ifndef HCLRUN_VIEWS_AD_HOC_H
#define HCLRUN_VIEWS_AD_HOC_H

#include "steps/fleet/ad_hoc.h"

typedef struct AdHocView AdHocView;

/* Lives in `arena`. With `json`, each result is a line, printed at once. */
AdHocView *ad_hoc_view_new(Arena *arena, Secrets *secrets, bool json, bool color);

/* As AdHocOptions.report. */
void ad_hoc_view_add(void *data, size_t number, const AdHocResult *result);

/* Prints the text: each distinct result once, below all the instances that gave it. */
void ad_hoc_view_end(AdHocView *view);

#endif
