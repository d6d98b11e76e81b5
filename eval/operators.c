/* Arithmetic, comparison and logic. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/limits.h"
#include "value/number.h"
#include "value/range.h"

static const Value *unknown_result(Pass *pass, const Type *type)
{
    return value_unknown_not_null(pass->arena, type);
}

/* `expr` as it would stand inside a string. */
static const char *as_piece(Arena *arena, const Expr *expr)
{
    Str text = str_of(expr_quote(arena, expr));
    bool quoted = (expr->kind == EXPR_LITERAL || expr->kind == EXPR_TEMPLATE) && text.len >= 2 &&
                  text.ptr[0] == '"' && text.ptr[text.len - 1] == '"';
    return quoted ? str_copy(arena, str_slice(text, 1, text.len - 1)).ptr
                  : str_printf(arena, "${%s}", text.ptr).ptr;
}

/* Two strings with + between them. */
static bool advise_joining(Pass *pass, Diag *diag, const Expr *expr, const Value *value)
{
    if (!diag || expr->kind != EXPR_BINARY || expr->binary.op != OP_ADD)
        return false;
    const char *left = expr_quote(pass->arena, expr->binary.left);
    const char *right = expr_quote(pass->arena, expr->binary.right);
    if (value->type->kind == TYPE_STRING)
        diag_hint(diag, "+ only adds numbers. To join text, write \"%s%s\".",
                  as_piece(pass->arena, expr->binary.left),
                  as_piece(pass->arena, expr->binary.right));
    else if (value->type->kind >= TYPE_LIST)
        diag_hint(diag, "+ only adds numbers. To put collections together, write %s(%s, %s).",
                  type_is_mapping(value->type) ? "merge" : "concat", left, right);
    return diag->hint;
}

static void fail_operand(Pass *pass, const Expr *expr, const Expr *operand, const Value *value,
                         const Type *type)
{
    Operator op = expr->kind == EXPR_UNARY ? expr->unary.op : expr->binary.op;
    bool text = value->type->kind == TYPE_STRING && !value_is_null(value);
    Diag *diag =
        pass_fail(pass, operand->span, operand, "Invalid operand", "%s needs %s, and this is %s%s.",
                  operator_text(op), type_phrase(pass->arena, type), pass_phrase(pass, value),
                  text ? " that does not read as one" : "");
    if (!value_is_null(value) && !advise_joining(pass, diag, expr, value))
        advise_conversion(pass, diag, operand, value, type);
}

/* NULL after a failure. */
static inline const Value *operand_as(Pass *pass, const Expr *expr, const Expr *operand,
                                      const Value *value, const Type *type)
{
    const Value *converted =
        value_is_null(value) ? NULL : pass_convert(pass, operand, value, type, NULL);
    if (!converted)
        fail_operand(pass, expr, operand, value, type);
    return converted;
}

const Value *eval_unary(Pass *pass, const Expr *expr)
{
    const Type *type = expr->unary.op == OP_NOT ? &type_bool : &type_number;
    const Expr *operand = expr->unary.operand;
    size_t failures = pass->failures;
    const Value *value = operand_as(pass, expr, operand, pass_eval(pass, operand), type);
    if (!value || pass->failures > failures)
        return value_unknown(pass->arena, type);

    const Value *result = !value_is_known(value) ? unknown_result(pass, type)
                          : type == &type_bool   ? value_bool(!value->boolean)
                                                 : number_negate(pass->arena, value);
    return value_add_marks(pass->arena, result, value_marks(value));
}

static bool is_comparison(Operator op)
{
    return op >= OP_LESS && op <= OP_GREATER_EQUAL;
}

/* NULL if there is no result. */
static inline const Value *calculate(Arena *arena, Operator op, const Value *a, const Value *b)
{
    static const Value *(*const arithmetic[])(Arena *, const Value *, const Value *) = {
        [OP_ADD] = number_add,           [OP_SUBTRACT] = number_subtract,
        [OP_MULTIPLY] = number_multiply, [OP_DIVIDE] = number_divide,
        [OP_MODULO] = number_modulo,
    };
    if (!is_comparison(op))
        return arithmetic[op](arena, a, b);
    int order = number_compare(a, b);
    bool holds = op == OP_LESS || op == OP_LESS_EQUAL ? order < 0 : order > 0;
    return value_bool(holds ||
                      ((op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL) && number_equal(a, b)));
}

/* At least one operand is unknown, but bounds settle a comparison if they are apart. As in
 * Terraform, bounds that touch settle nothing. */
static const Value *estimate(Pass *pass, Operator op, const Value *a, const Value *b)
{
    if (!is_comparison(op))
        return unknown_result(pass, &type_number);
    bool ascending = op == OP_LESS || op == OP_LESS_EQUAL;
    if (range_is_below(value_range(a), value_range(b)))
        return value_bool(ascending);
    if (range_is_below(value_range(b), value_range(a)))
        return value_bool(!ascending);
    return unknown_result(pass, &type_bool);
}

static const Value *fail_calculation(Pass *pass, const Expr *expr, const Value *a, const Value *b)
{
    if (!number_is_infinite(a) && !number_is_infinite(b) && number_sign(b) != 0)
        return pass_stop(pass, expr->span, limit_number);
    pass_fail(pass, expr->span, expr, "Undefined result",
              "The result is not a number, as with 0 / 0 or infinity minus itself.");
    return value_unknown(pass->arena, &type_number);
}

G_GNUC_NO_INLINE static const Value *convert_and_calculate(Pass *pass, const Expr *expr,
                                                           const Value *left, const Value *right,
                                                           size_t failures)
{
    const Type *type = is_comparison(expr->binary.op) ? &type_bool : &type_number;
    const Value *a = operand_as(pass, expr, expr->binary.left, left, &type_number);
    const Value *b = a ? operand_as(pass, expr, expr->binary.right, right, &type_number) : NULL;
    if (!b)
        return value_unknown(pass->arena, type);

    const Value *result = pass->failures > failures ? unknown_result(pass, type)
                          : value_is_known(a) && value_is_known(b)
                              ? calculate(pass->arena, expr->binary.op, a, b)
                              : estimate(pass, expr->binary.op, a, b);
    if (!result)
        return fail_calculation(pass, expr, a, b);
    return value_add_marks(pass->arena, result, value_marks(a) | value_marks(b));
}

const Value *eval_numeric(Pass *pass, const Expr *expr)
{
    size_t failures = pass->failures;
    const Value *left = pass_eval(pass, expr->binary.left);
    const Value *right = pass_eval(pass, expr->binary.right);
    bool are_numbers = left->type == &type_number && right->type == &type_number &&
                       value_is_plain(left) && value_is_plain(right) && pass->failures == failures;
    const Value *result = are_numbers ? calculate(pass->arena, expr->binary.op, left, right) : NULL;
    return result ? result : convert_and_calculate(pass, expr, left, right, failures);
}

const Value *eval_equality(Pass *pass, const Expr *expr)
{
    size_t failures = pass->failures;
    const Value *left = pass_eval(pass, expr->binary.left);
    const Value *right = pass_eval(pass, expr->binary.right);
    if (pass->ev->lint)
        lint_comparison(pass, expr, left, right);

    Equality equality = pass->failures > failures ? EQUALITY_UNKNOWN : value_equals(left, right);
    const Value *result =
        equality == EQUALITY_UNKNOWN
            ? unknown_result(pass, &type_bool)
            : value_bool((equality == EQUALITY_TRUE) == (expr->binary.op == OP_EQUAL));
    return value_add_marks(pass->arena, result, value_marks_deep(left) | value_marks_deep(right));
}

typedef struct {
    const Expr *expr;
    const Value *value; /* a bool, which may be null or unknown; NULL if it is no bool */
    bool failed;        /* and has not been reported */
} Side;

static Side eval_side(Pass *pass, const Expr *expr, const Expr *operand)
{
    Side side = {operand};
    const Value *given = pass_attempt(pass, operand, &side.failed);
    side.value = pass_convert(pass, operand, given, &type_bool, NULL);
    if (!side.value)
        fail_operand(pass, expr, operand, given, &type_bool);
    return side;
}

/* Whether this side alone settles the result. As in Terraform, null counts as false here. */
static bool decides(const Side *side, bool deciding)
{
    return value_is_known(side->value) &&
           (!value_is_null(side->value) && side->value->boolean) == deciding;
}

/* Either side may decide, and then errors on the other do not matter: x != null && x.a. Nor do
 * those on the right while the left is unknown, since it may yet decide. */
const Value *eval_logic(Pass *pass, const Expr *expr)
{
    bool deciding = expr->binary.op == OP_OR;
    Side left = eval_side(pass, expr, expr->binary.left);
    Side right = eval_side(pass, expr, expr->binary.right);
    if (!left.value || !right.value)
        return value_unknown(pass->arena, &type_bool);

    const Side *source; /* the side whose errors count */
    const Value *result = value_bool(deciding);
    if (decides(&left, deciding) || decides(&right, deciding)) {
        source = decides(&left, deciding) ? &left : &right;
    } else if (!value_is_known(left.value) || !value_is_known(right.value)) {
        source = value_is_known(left.value) ? &right : &left;
        result = unknown_result(pass, &type_bool);
    } else if (operand_as(pass, expr, left.expr, left.value, &type_bool) &&
               operand_as(pass, expr, right.expr, right.value, &type_bool)) {
        source = left.failed ? &left : &right;
        result = value_bool(!deciding);
    } else {
        return value_unknown(pass->arena, &type_bool);
    }
    if (source->failed)
        pass_report(pass, source->expr);
    return value_add_marks(pass->arena, result, value_marks(left.value) | value_marks(right.value));
}
