/* Hashes of the local files that steps read: their bytes, modes and link targets. */
#ifndef HCLRUN_STEPS_SOURCE_HASH_H
#define HCLRUN_STEPS_SOURCE_HASH_H

#include "runner/runner.h"
#include "steps/digest.h"

/* A file, or a folder with all that is in it, as it was when it was looked at. */
typedef struct {
    int error;      /* errno if it could not be read; otherwise 0 */
    bool is_folder; /* known at once */
    bool pending;   /* `hash` and `error` are yet to come; see source_hash_await */
    Hash hash;
} SourceTree;

typedef struct SourceHashes SourceHashes;

/* It and its trees live in `arena`. A folder lacks saved plans, and what is `omitted`; see
 * local_is_omitted. */
SourceHashes *source_hash_new(Arena *arena, const char *const *omitted);

/* Looks at each path only once, however many steps ask. Never pending. */
const SourceTree *source_hash_cached(SourceHashes *sources, const char *path);

/* Looks again, but reads only what has changed. With a `runner`, a large tree is read on another
 * thread, beside its upload, and the result is pending. */
const SourceTree *source_hash_refresh(SourceHashes *sources, const char *path, Runner *runner);

/* Calls `ready` from runner_dispatch once `tree`, which is pending, no longer is. */
void source_hash_await(const SourceTree *tree, void (*ready)(void *context), void *context);

#endif
