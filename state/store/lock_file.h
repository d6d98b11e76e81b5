/* A lock that names its holder and goes with a dead process: flock on a file of its own. */
#ifndef HCLRUN_STATE_STORE_LOCK_FILE_H
#define HCLRUN_STATE_STORE_LOCK_FILE_H

#include "base/str.h"

/* Returns the descriptor that holds the lock, or -1 with errno set. EWOULDBLOCK means that another
 * process holds it, and `*holder` is then the `me` that it gave. */
int lock_file_take(Arena *arena, const char *path, const char *me, const char **holder);

/* Whether another process holds it, with `*holder` as above. Creates nothing. */
bool lock_file_is_held(Arena *arena, const char *path, const char **holder);

void lock_file_release(const char *path, int fd);

#endif
