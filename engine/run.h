/* What planning and applying both work with. */
#ifndef HCLRUN_ENGINE_RUN_H
#define HCLRUN_ENGINE_RUN_H

#include "steps/steps.h"

typedef struct {
    Arena *arena; /* lasts as long as the state */
    Diags *diags;
    const Config *config; /* loaded without errors */
    State *state;
    Host *host;
    Steps *steps;
    Str cwd; /* path.cwd */
} Run;

#endif
