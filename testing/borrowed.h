/* The objects that an import block brings into a test, and that the test has not made. They are
 * somebody's real ones, so no run may change them, and the clean-up only forgets them. */
#ifndef HCLRUN_TESTING_BORROWED_H
#define HCLRUN_TESTING_BORROWED_H

#include "plan/plan.h"
#include "testing/mocks.h"

/* One for each state. */
typedef struct {
    GHashTable *addresses;
    GHashTable *own_ids; /* of what the test has made, in any of its file's states */
} Borrowed;

/* Before `plan` is applied: makes it forget those that it would destroy. False, after an error, if
 * it would change one. */
bool borrowed_protect(Borrowed *borrowed, const Mocks *mocks, Plan *plan, Diags *diags);

/* After an apply, which has left `state`. */
void borrowed_note_own(Borrowed *borrowed, Arena *arena, const Snapshot *state);

#endif
