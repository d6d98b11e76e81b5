/* A configuration's dependencies, in the notation of Graphviz or Mermaid. */
#ifndef HCLRUN_VIEWS_GRAPH_H
#define HCLRUN_VIEWS_GRAPH_H

#include "config/config.h"

#include <stdio.h>

typedef struct GraphFormat GraphFormat;

/* "dot" or "mermaid". NULL for any other name. */
const GraphFormat *graph_format_named(const char *name);

/* Draws the resources, or with `all` every declaration. */
void graph_view(FILE *stream, Arena *arena, const Config *config, const GraphFormat *format,
                bool all);

#endif
