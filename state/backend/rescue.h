/* When the store fails during a run, what the run has done must not be lost with it. */
#ifndef HCLRUN_STATE_BACKEND_RESCUE_H
#define HCLRUN_STATE_BACKEND_RESCUE_H

#include "schema/catalog.h"
#include "state/state.h"

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const char *workspace;
    const State *state; /* the one that has failed; NULL until then */
    const char *path;   /* of the file that holds it; NULL if none could be written */
    bool is_complete;   /* that file has the last change too */
} Rescue;

/* For StateOptions.rescue, with a Rescue as its context. Writes the whole state, for `state push`,
 * in the first place that has room: beside the state, the user's own folder, TMPDIR or memory. */
void rescue_save(void *context, const State *state);

/* Says which results the store lacks, and where they are. Nothing if there was no failure. */
void rescue_report(const Rescue *rescue, Diags *diags);

#endif
