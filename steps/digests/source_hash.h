/* Hashes of the local files that steps read: their names, bytes and link targets. */
#ifndef HCLRUN_STEPS_DIGESTS_SOURCE_HASH_H
#define HCLRUN_STEPS_DIGESTS_SOURCE_HASH_H

#include "runner/runner.h"
#include "steps/digests/digest.h"

/* A file, or a folder with all that is in it, as it was when it was looked at. */
typedef struct {
    int error;      /* errno if it could not be read; otherwise 0 */
    bool is_folder; /* known at once */
    bool pending;   /* `hash` and `error` are yet to come; see source_hash_await */
    Hash hash;
    const LocalEntry *root; /* known at once: what `hash` is of, for the upload; or NULL */
} SourceTree;

typedef struct SourceHashes SourceHashes;

/* It and its trees live in `arena`. */
SourceHashes *source_hash_new(Arena *arena);

/* Looks at each path only once, however many steps ask. Never pending. The filter's `omitted` and
 * `omitted_opening` must be the same in every call. */
const SourceTree *source_hash_cached(SourceHashes *sources, Arena *scratch, const char *path,
                                     const SourceRules *rules);

/* Looks again, but reads only if something has changed. With a `runner`, a large tree is read on
 * another thread, beside its upload, and the result is pending. */
const SourceTree *source_hash_refresh(SourceHashes *sources, const char *path,
                                      const SourceRules *rules, Runner *runner);

/* Calls `ready` from runner_dispatch once `tree`, which is pending, no longer is. */
void source_hash_await(const SourceTree *tree, void (*ready)(void *context), void *context);

/* A path and the rules that its step's type gives, as one text; and the way back, to the path. */
Str source_key(Arena *arena, Str path, const SourceRules *rules);
Str source_key_parse(Arena *arena, Str key, SourceRules *rules);

#endif
