#include "views/explain/rule.h"

#include "parser/calls.h"

const char *rule_name(Rule rule)
{
    static const char *const names[] = {
        [RULE_CONSTRUCTION] = "construction",
        [RULE_REFERENCE] = "reference",
        [RULE_VARIABLE_SOURCE] = "variable-source",
        [RULE_ACCESS] = "access",
        [RULE_ARITHMETIC] = "arithmetic",
        [RULE_EQUALITY] = "equality",
        [RULE_LOGIC] = "logic",
        [RULE_CONDITIONAL] = "conditional",
        [RULE_FOR] = "for",
        [RULE_SPLAT] = "splat",
        [RULE_TEMPLATE] = "template",
        [RULE_CALL] = "call",
        [RULE_TRY] = "try",
        [RULE_FATAL_ERROR] = "fatal-error",
        [RULE_CONVERT_PRIMITIVE] = "convert-primitive",
        [RULE_CONVERT_COLLECTION] = "convert-collection",
        [RULE_CONVERT_OBJECT] = "convert-object",
        [RULE_OPTIONAL_ATTRIBUTE] = "optional-attribute",
        [RULE_UNIFY_PRIMITIVES] = "unify-primitives",
        [RULE_UNIFY_COLLECTIONS] = "unify-collections",
        [RULE_NULL_TYPE] = "null-type",
        [RULE_NULL_USE] = "null-use",
        [RULE_UNKNOWN_SOURCE] = "unknown-source",
        [RULE_UNKNOWN_SPREADS] = "unknown-spreads",
        [RULE_UNKNOWN_IGNORED] = "unknown-ignored",
        [RULE_SENSITIVE_SOURCE] = "sensitive-source",
        [RULE_SENSITIVE_SPREADS] = "sensitive-spreads",
    };
    return names[rule];
}

static Rule rule_of_operator(Operator op)
{
    if (op == OP_AND || op == OP_OR || op == OP_NOT)
        return RULE_LOGIC;
    return op == OP_EQUAL || op == OP_NOT_EQUAL ? RULE_EQUALITY : RULE_ARITHMETIC;
}

Rule rule_of(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ERROR:
        break;
    case EXPR_LITERAL:
    case EXPR_TUPLE:
    case EXPR_OBJECT:
        return RULE_CONSTRUCTION;
    case EXPR_NAME:
        return RULE_REFERENCE;
    case EXPR_ATTRIBUTE:
    case EXPR_INDEX:
        return RULE_ACCESS;
    case EXPR_SPLAT:
    case EXPR_SPLAT_ITEM:
        return RULE_SPLAT;
    case EXPR_CALL:
        return expr_calls(expr, "try") || expr_calls(expr, "can") ? RULE_TRY : RULE_CALL;
    case EXPR_UNARY:
        return rule_of_operator(expr->unary.op);
    case EXPR_BINARY:
        return rule_of_operator(expr->binary.op);
    case EXPR_CONDITIONAL:
    case EXPR_TEMPLATE_IF:
        return RULE_CONDITIONAL;
    case EXPR_PARENS:
        return rule_of(expr->inner);
    case EXPR_FOR:
    case EXPR_TEMPLATE_FOR:
        return RULE_FOR;
    case EXPR_TEMPLATE:
    case EXPR_INTERPOLATION:
        return RULE_TEMPLATE;
    }
    return RULE_NONE;
}
