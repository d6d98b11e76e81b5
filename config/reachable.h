/* What a declaration waits for, directly and by way of others. */
#ifndef HCLRUN_CONFIG_REACHABLE_H
#define HCLRUN_CONFIG_REACHABLE_H

#include "config/config.h"

/* One declaration that a search has reached. */
typedef struct Reach {
    const Need *need;
    const struct Reach *from; /* the one that has this need; NULL if the starting one has */
    bool explicit;            /* the way here has a depends_on in it */
} Reach;

/* A search may be reused, and each use overwrites the results of the last. */
typedef struct {
    Reach *reached; /* nearest first, each declaration once, by its shortest way */
    size_t count;
    uint32_t *stamps; /* by Decl.order: the last use that reached it */
    uint32_t stamp;
} NeedSearch;

NeedSearch needs_prepare(Arena *arena, const Config *config);

/* Follows `needs` through variables, locals, outputs and modules, and on through resources only if
 * `past_resources`. */
void needs_search(NeedSearch *search, const Need *needs, size_t count, bool past_resources);

bool needs_reached(const NeedSearch *search, const Decl *decl);

/* Its address, told apart from the call if it is the end of a module. */
Str decl_label(Arena *arena, const Decl *decl);

#endif
