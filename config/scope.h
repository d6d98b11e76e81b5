/* Names as a module sees them. Whoever walks the declarations supplies their values. */
#ifndef HCLRUN_CONFIG_SCOPE_H
#define HCLRUN_CONFIG_SCOPE_H

#include "config/config.h"
#include "eval/eval.h"

/* What count.index, each.key and each.value mean; NULL where they do not apply. */
typedef struct {
    const Value *index;
    const Value *key;
    const Value *value;
} Repetition;

typedef struct {
    Scope base;
    const Module *module;
    /* The value of a variable, local, resource, data source or call of `module`. */
    const Value *(*value_of)(void *context, const Decl *decl);
    void *context;
    Str cwd; /* path.cwd; unknown if empty */
    Repetition repetition;
    const Value *self; /* or NULL */
    const Decl
        *owner; /* or NULL: the resource whose instance `self` is, which its steps may name */
} ModuleScope;

/* Pass `&scope.base` to the evaluator. A ModuleScope may be copied. */
ModuleScope module_scope(const Module *module, Str cwd,
                         const Value *(*value_of)(void *context, const Decl *decl), void *context);

#endif
