/* The root outputs as people read them. */
#ifndef HCLRUN_VIEWS_TEXT_OUTPUT_VIEW_H
#define HCLRUN_VIEWS_TEXT_OUTPUT_VIEW_H

#include "value/value.h"

#include <stdio.h>

/* A line of `name = value` for each of state_outputs, with <sensitive> for the sensitive ones. */
void outputs_view(FILE *out, const Value *outputs);

#endif
