/* For the files of this folder that explain an expression as a part of something else. */
#ifndef HCLRUN_VIEWS_EXPLAIN_EXPRESSION_H
#define HCLRUN_VIEWS_EXPLAIN_EXPRESSION_H

#include "views/explain/definition.h"

/* Adds where `definition` stands, at `depth`, and its steps below that. */
void explain_definition(Explanation *explanation, Definition *definition, unsigned depth);

#endif
