/* The reference of the types of ensure steps, from their schemas. */
#ifndef HCLRUN_VIEWS_TEXT_ENSURE_TYPES_H
#define HCLRUN_VIEWS_TEXT_ENSURE_TYPES_H

#include "schema/schema.h"

#include <stdio.h>

/* A line for each type. */
void ensure_types_view(FILE *out);

void ensure_type_view(FILE *out, Arena *arena, const Schema *type);

/* docs/ensure-types.md */
void ensure_types_markdown_view(FILE *out, Arena *arena);

#endif
