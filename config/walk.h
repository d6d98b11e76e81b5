/* The references in whole bodies. */
#ifndef HCLRUN_CONFIG_WALK_H
#define HCLRUN_CONFIG_WALK_H

#include "config/config.h"

/* At any depth, but for the names that dynamic blocks bind. */
void body_references_walk(const Body *body, ReferenceVisitor *visit, void *context);

/* Those in a step's arguments and in its own connection block. */
void step_references_walk(const Provisioner *step, ReferenceVisitor *visit, void *context);

#endif
