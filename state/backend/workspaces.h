/* Making, choosing and deleting workspaces. Each function takes a Backend that is open on the
 * workspace concerned, and locked if it is to change. */
#ifndef HCLRUN_STATE_BACKEND_WORKSPACES_H
#define HCLRUN_STATE_BACKEND_WORKSPACES_H

#include "state/backend/backend.h"

bool workspaces_has(const Backend *backend);

/* Also selects it. `seed` is a state file to start from, or NULL. */
bool workspaces_create(Backend *backend, const char *seed);

bool workspaces_select(Backend *backend);

/* Without `force`, only one that records no resource. */
bool workspaces_delete(Backend *backend, bool force);

/* Refuses to delete the default or the selected one. It needs no state, and so no lock. */
bool workspaces_may_delete(Arena *arena, const char *name, Diags *diags);

#endif
