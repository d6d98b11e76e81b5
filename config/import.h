/* import blocks: which instances start from something that exists, and from what. */
#ifndef HCLRUN_CONFIG_IMPORT_H
#define HCLRUN_CONFIG_IMPORT_H

#include "config/scope.h"

typedef struct {
    Address to;
    Str id;                /* never empty; with an identity, that as JSON */
    const Value *identity; /* or NULL */
    const Import *block;
} ImportRequest;

/* Appends what the block asks for to `requests`, in `ev->arena`. `scope` is the root module's and
 * the one that `ev` uses. What is unknown is an error if `must_be_known`, and otherwise left out.
 * False after an error. */
bool import_eval(Evaluator *ev, ModuleScope *scope, const Import *block, bool must_be_known,
                 GArray *requests);

/* Its id, or else its identity. */
static inline const Expr *import_subject(const Import *block)
{
    return block->id ? block->id : block->identity;
}

/* A block's `to` with its instance keys left out, which names the resource block. */
const Expr *import_without_keys(Arena *arena, const Expr *to);

/* Whether `block`, of the root module, names a resource block that is missing and that a plan can
 * generate. If so, it sets `to`. */
bool import_is_bare(Arena *arena, const Config *config, const Block *block, Address *to);

#endif
