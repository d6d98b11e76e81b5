/* Which resource blocks depend on which, with the variables, locals and modules between them left
 * out. The state keeps this, so that destruction can be ordered when the blocks are gone. */
#ifndef HCLRUN_ENGINE_DEPENDENCIES_H
#define HCLRUN_ENGINE_DEPENDENCIES_H

#include "engine/module_tree.h"

typedef struct {
    const Str *needs; /* sorted block addresses: the nearest resources that it needs */
    size_t need_count;
    /* Set in its own block, or in that of a dependent, whose old object needs this one's until
     * the end. */
    bool create_before_destroy;
} Dependencies;

/* By Decl.order. Lives in the run's arena. */
const Dependencies *dependencies_of(const Run *run, const Plan *plan);

/* The module instance in or below which `decl` of `instance` finds `need`. Within one module
 * instance, a block needs only that instance's own declarations. */
ModuleInstance *need_source(ModuleInstance *instance, const Decl *decl, const Decl *need);

bool module_is_within(const Module *module, const Module *ancestor);

bool object_same_needs(const Object *a, const Object *b);

#endif
