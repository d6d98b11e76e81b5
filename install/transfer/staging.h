/* A folder in which a package is put together, so that it appears whole or not at all. */
#ifndef HCLRUN_INSTALL_TRANSFER_STAGING_H
#define HCLRUN_INSTALL_TRANSFER_STAGING_H

#include "base/str.h"

typedef struct {
    Arena *arena;
    const char *folder; /* an absolute path */
    int lock;
} Staging;

/* Both return NULL, or what went wrong. */

/* Makes one in `parent`, and removes those that killed runs have left there. */
const char *staging_open(Arena *arena, const char *parent, Staging *staging);

/* Moves the entry `name` to `path`, on the same file system, in place of what is there. */
const char *staging_commit(const Staging *staging, const char *name, const char *path);

const char *staging_path(const Staging *staging, const char *name);

/* Removes what is left. Call it after a failed staging_open too. */
void staging_close(Staging *staging);

#endif
