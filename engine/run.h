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
    Runner *runner;
    size_t parallelism; /* how many instances may be in progress at once */
    int interrupt_fd;   /* once it is readable nothing new starts, and what runs is ended; or -1 */
    Str cwd;            /* path.cwd */

    /* For a test, or NULL: the outputs that stand in for the module instance at `address`, of which
     * nothing is then evaluated. It gives NULL for a real one. */
    const Value *(*overridden_outputs)(void *overrides, const Module *module,
                                       const Address *address);
    void *overrides;
    const Value **mock_facts; /* likewise; by Decl.order, those for which no host is asked */
} Run;

#endif
