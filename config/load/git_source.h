/* Modules in git repositories: git::https://example.com/net.git//vpc?ref=v1.2 */
#ifndef HCLRUN_CONFIG_LOAD_GIT_SOURCE_H
#define HCLRUN_CONFIG_LOAD_GIT_SOURCE_H

#include "base/str.h"

/* Each is followed by a NUL. */
typedef struct {
    Str url;
    Str folder; /* within the repository, or empty */
    Str ref;    /* a branch, tag or commit, or empty */
    bool shallow;
} GitSource;

/* Also takes the short forms github.com/a/b and git@host:a/b. False if `source` is none of these.
 * If it is one but cannot be used, `problem` is set to a sentence; otherwise to NULL. */
bool git_source_parse(Arena *arena, Str source, GitSource *git, const char **problem);

/* Whether both name the same files, however the repository's address is spelt. */
bool git_source_equal(Arena *arena, const GitSource *a, const GitSource *b);

/* Makes `path` a clone, whole or not at all, in place of what is there. Returns NULL, or what went
 * wrong, without any password that the URL holds. */
const char *git_source_fetch(Arena *arena, const GitSource *git, const char *working_folder,
                             const char *path);

#endif
