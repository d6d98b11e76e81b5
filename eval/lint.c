/* Warnings for expressions that are valid, and almost surely not what was meant. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/print.h"

/* `entries` follow the items of `expr`. A key that is not known has no text. */
void lint_repeated_keys(Pass *pass, const Expr *expr, const Entry *entries)
{
    if (expr->object.count < 2)
        return;
    Arena *scratch = arena_new();
    GHashTable *seen = str_table_new(scratch);
    for (size_t i = 0; i < expr->object.count; i++) {
        const Expr *key = expr->object.items[i].key;
        if (!entries[i].key.ptr)
            continue;
        const Expr *earlier = g_hash_table_lookup(seen, &entries[i].key);
        g_hash_table_insert(seen, (void *)&entries[i].key, (void *)key);
        if (!earlier)
            continue;
        Diag *diag = diag_warning(pass->ev->diags, key->span, "Repeated key");
        diag_detail(diag, "The key %s is given again here, so its earlier value is dropped.",
                    value_describe(scratch, value_string(scratch, entries[i].key)).ptr);
        diag_related(diag, earlier->span, "the value that is dropped");
    }
    arena_free(scratch);
}

static bool is_written_out(const Expr *expr)
{
    return expr->kind == EXPR_LITERAL || expr->kind == EXPR_TUPLE || expr->kind == EXPR_OBJECT;
}

static void note_name(void *found, const Reference *reference)
{
    (void)reference;
    ++*(size_t *)found;
}

/* A loop's name may have another type in each round, so one round proves nothing. */
static bool uses_bound_name(const Pass *pass, const Expr *expr)
{
    size_t all = 0;
    size_t unbound = 0;
    references_walk(expr, NULL, note_name, &all);
    references_walk(expr, pass->bindings, note_name, &unbound);
    return all > unbound;
}

static void advise_comparison(Pass *pass, Diag *diag, const Expr *expr, const Expr *subject,
                              const Type *type, const Expr *written)
{
    Arena *arena = pass->arena;
    const char *op = operator_text(expr->binary.op);
    Str left = span_text(subject->span);
    Str better;
    if ((written->kind == EXPR_TUPLE && written->tuple.count == 0 && type_is_sequence(type)) ||
        (written->kind == EXPR_OBJECT && written->object.count == 0 && type_is_mapping(type)))
        better = str_printf(arena, "length(%.*s) %s 0", STR_ARG(left), op);
    else if (type_is_collection(type) ? written->kind != EXPR_LITERAL
                                      : type_is_primitive(type) && written->kind == EXPR_LITERAL)
        better = str_printf(arena, "%.*s %s to%s(%.*s)", STR_ARG(left), op,
                            type_kind_name(type->kind), STR_ARG(span_text(written->span)));
    else
        return;
    diag_hint(diag, "Write %s", better.ptr);
    diag_fix(diag, expr->span, better);
}

void lint_comparison(Pass *pass, const Expr *expr, const Value *left, const Value *right)
{
    TypeKind a = left->type->kind;
    TypeKind b = right->type->kind;
    bool written_right = is_written_out(expr->binary.right);
    /* Two nulls are equal whatever their types, so one side must be known not to be null. */
    if (a == b || a == TYPE_DYNAMIC || b == TYPE_DYNAMIC ||
        !(written_right || is_written_out(expr->binary.left)) || uses_bound_name(pass, expr))
        return;

    Diag *diag = diag_warning(pass->ev->diags, expr->span, "Comparison is always %s",
                              expr->binary.op == OP_EQUAL ? "false" : "true");
    diag_detail(diag, "%s converts nothing, and %s never equals %s.",
                operator_text(expr->binary.op), type_phrase(pass->arena, left->type),
                type_phrase(pass->arena, right->type));
    if (written_right)
        advise_comparison(pass, diag, expr, expr->binary.left, left->type, expr->binary.right);
    else
        advise_comparison(pass, diag, expr, expr->binary.right, right->type, expr->binary.left);
}
