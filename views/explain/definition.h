/* Where the value of a reference comes from. */
#ifndef HCLRUN_VIEWS_EXPLAIN_DEFINITION_H
#define HCLRUN_VIEWS_EXPLAIN_DEFINITION_H

#include "views/explain/explanation.h"
#include "views/explain/trace.h"

/* A local's expression, an output's, or an argument of a module or of an instance. */
typedef struct {
    const char *name; /* module.web["a"].var.port */
    const Decl *decl;
    const Expr *expr;
    ModuleInstance *module; /* in which `expr` stands */
    ModuleScope scope;
} Definition;

/* For a reference that stands in `module`. False if it has none, or its text may spell a secret. */
bool definition_of_referent(Arena *arena, ModuleInstance *module, Referent referent,
                            Definition *definition);

/* The same for an argument of the instance `key` of `decl`. */
bool definition_of_argument(Arena *arena, ModuleInstance *module, const Decl *decl, InstanceKey key,
                            Str name, Definition *definition);

/* "from -var size", "from its default at main.prov:3". `*given` is the value before its conversion,
 * or NULL. The result is NULL if that is not known, or the calling module sets the variable. */
const char *variable_origin(const Explanation *explanation, const Decl *variable,
                            const Value **given);

/* What the values of some declarations wait for. */
typedef struct {
    const Decl *unset_variable; /* or NULL */
    bool needs_apply;
} Lack;

Lack lack_behind(Explanation *explanation, const Need *needs, size_t count);

#endif
