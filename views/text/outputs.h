/* The root outputs as people read them. */
#ifndef HCLRUN_VIEWS_TEXT_OUTPUTS_H
#define HCLRUN_VIEWS_TEXT_OUTPUTS_H

#include "value/value.h"

#include <stdio.h>

/* A line of `name = value` for each of state_outputs, with <sensitive> for the sensitive ones. */
void outputs_view(FILE *out, const Value *outputs);

#endif
