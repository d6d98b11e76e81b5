/* The rules of the language. docs/semantics.md states each under its name. */
#ifndef HCLRUN_VIEWS_EXPLAIN_RULE_H
#define HCLRUN_VIEWS_EXPLAIN_RULE_H

#include "parser/tree.h"

typedef enum {
    RULE_NONE,
    RULE_CONSTRUCTION,
    RULE_REFERENCE,
    RULE_VARIABLE_SOURCE,
    RULE_ACCESS,
    RULE_ARITHMETIC,
    RULE_EQUALITY,
    RULE_LOGIC,
    RULE_CONDITIONAL,
    RULE_FOR,
    RULE_SPLAT,
    RULE_TEMPLATE,
    RULE_CALL,
    RULE_TRY,
    RULE_FATAL_ERROR,
    RULE_CONVERT_PRIMITIVE,
    RULE_CONVERT_COLLECTION,
    RULE_CONVERT_OBJECT,
    RULE_OPTIONAL_ATTRIBUTE,
    RULE_UNIFY_PRIMITIVES,
    RULE_UNIFY_COLLECTIONS,
    RULE_NULL_TYPE,
    RULE_NULL_USE,
    RULE_UNKNOWN_SOURCE,
    RULE_UNKNOWN_SPREADS,
    RULE_UNKNOWN_IGNORED,
    RULE_SENSITIVE_SOURCE,
    RULE_SENSITIVE_SPREADS,
} Rule;

/* NULL for RULE_NONE. */
const char *rule_name(Rule rule);

/* The rule that gives an expression of this kind its value. */
Rule rule_of(const Expr *expr);

#endif
