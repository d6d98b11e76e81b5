/* a ? b : c, and %{if}. Both branches are evaluated, since both have a say in the result's type. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/convert.h"
#include "value/range.h"

const Value *condition_value(Pass *pass, const Expr *expr, const Value *value)
{
    const Value *truth =
        value_is_null(value) ? NULL : pass_convert(pass, expr, value, &type_bool, NULL);
    if (truth)
        return truth;
    Diag *diag =
        pass_fail(pass, expr->span, expr, "Invalid condition",
                  "A condition must be true or false, and this is %s.", pass_phrase(pass, value));
    if (!value_is_null(value))
        advise_conversion(pass, diag, expr, value, &type_bool);
    else if (diag)
        diag_hint(diag, "To test for null, write %s != null.", expr_quote(pass->arena, expr));
    return NULL;
}

static bool is_bare_null(const Value *value)
{
    return value->type->kind == TYPE_DYNAMIC && value_is_null(value) && !value_is_sensitive(value);
}

/* NULL if there is none. */
static const Type *result_type(Arena *arena, const Value *a, const Value *b)
{
    if (is_bare_null(a) || is_bare_null(b))
        return is_bare_null(a) ? b->type : a->type;
    if (a->type->kind == TYPE_DYNAMIC || b->type->kind == TYPE_DYNAMIC)
        return &type_dynamic;
    return type_unify(arena, (const Type *[]){a->type, b->type}, 2);
}

static void append_member(GString *out, const Type *type, size_t index)
{
    if (type->kind == TYPE_TUPLE)
        g_string_append_printf(out, "element %zu", index);
    else
        g_string_append_printf(out, "attribute \"%.*s\"", STR_ARG(type->members[index].name));
}

static bool append_missing(GString *out, const Type *has, const Type *lacks, const char *which)
{
    for (size_t i = 0; has->kind == TYPE_OBJECT && i < has->count; i++) {
        if (!type_member(lacks, has->members[i].name)) {
            g_string_append_printf(out, "only the %s result has ", which);
            append_member(out, has, i);
            return true;
        }
    }
    return false;
}

/* Finds the first place at which two types that do not unify differ. */
static void append_mismatch(Arena *arena, GString *out, const Type *a, const Type *b)
{
    bool same_members = type_same_members(a, b);
    for (size_t i = 0; same_members && i < a->count; i++) {
        const Type *pair[] = {a->members[i].type, b->members[i].type};
        if (!type_unify(arena, pair, 2)) {
            g_string_append(out, "in ");
            append_member(out, a, i);
            g_string_append(out, ", ");
            append_mismatch(arena, out, pair[0], pair[1]);
            return;
        }
    }
    if (a->kind == b->kind && type_is_collection(a)) {
        g_string_append(out, "in the elements, ");
        append_mismatch(arena, out, a->element, b->element);
    } else if (a->kind == b->kind && a->kind == TYPE_TUPLE) {
        g_string_append_printf(out,
                               "the tuples have %u and %u elements, and no one type of list "
                               "holds them all",
                               a->count, b->count);
    } else if (a->kind != b->kind ||
               !(append_missing(out, a, b, "true") || append_missing(out, b, a, "false"))) {
        g_string_append_printf(out, "the true result is %s and the false one is %s",
                               type_phrase(arena, a), type_phrase(arena, b));
    }
}

static const Value *fail_mismatch(Pass *pass, const Expr *expr, const Value *a, const Value *b)
{
    g_autoptr(GString) why = g_string_new(NULL);
    if (pass->muted || pass->secret || value_has_sensitive(a) || value_has_sensitive(b))
        g_string_append(why, "these do not");
    else
        append_mismatch(pass->arena, why, a->type, b->type);
    Span span = span_join(expr->conditional.then->span, expr->conditional.otherwise->span);
    Diag *diag = pass_fail(pass, span, expr, "Inconsistent conditional result types",
                           "Both results must convert to one type, but %s.", why->str);
    if (diag)
        diag_hint(diag, "null goes with any type, and so can stand for \"nothing\".");
    return pass_unknown(pass);
}

static const Value *undecided(Arena *arena, const Type *type, const Value *a, const Value *b)
{
    if (value_is_null(a) && value_is_null(b))
        return value_null(arena, type);
    return value_unknown_either(arena, type, a, b);
}

static const Value *decided(Pass *pass, const Expr *branch, const Value *value, const Type *type)
{
    Str why;
    const Value *result = pass_convert(pass, branch, value, type, &why);
    if (result)
        return result;
    pass_fail(pass, branch->span, branch, "Inconsistent conditional result types",
              "This result does not convert to the type that both must have: %.*s.", STR_ARG(why));
    return value_unknown(pass->arena, type);
}

const Value *eval_conditional(Pass *pass, const Expr *expr)
{
    const Expr *branches[] = {expr->conditional.then, expr->conditional.otherwise};
    const Value *given = pass_eval(pass, expr->conditional.condition);
    const Value *truth =
        value_is_known(given) ? condition_value(pass, expr->conditional.condition, given) : given;
    int chosen = truth && value_is_known(truth) ? !truth->boolean : -1;

    const Value *values[2];
    for (int i = 0; i < 2; i++)
        values[i] =
            i == chosen ? pass_eval(pass, branches[i]) : pass_attempt(pass, branches[i], NULL);
    const Type *type = result_type(pass->arena, values[0], values[1]);
    if (!type)
        return fail_mismatch(pass, expr, values[0], values[1]);
    if (!truth)
        return value_unknown(pass->arena, type);

    const Value *result = chosen < 0 ? undecided(pass->arena, type, values[0], values[1])
                                     : decided(pass, branches[chosen], values[chosen], type);
    return value_add_marks(pass->arena, result,
                           value_marks(given) | value_marks(values[0]) | value_marks(values[1]));
}
