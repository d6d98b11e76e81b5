/* Warnings of what a type does not allow. The evaluator is given an unknown of that type, so it has
 * the last word, and the advice reads as it would in a plan. */
#include "analysis/inference.h"

#include "base/suggest.h"
#include "config/names.h"
#include "eval/rewrite.h"

static const Value *resolve_nothing(G_GNUC_UNUSED Scope *scope, G_GNUC_UNUSED Evaluator *ev,
                                    G_GNUC_UNUSED const Reference *reference)
{
    return &value_error;
}

/* An evaluation in which some expressions stand for unknowns. */
typedef struct {
    Scope scope;
    Diags errors;
    Evaluator ev;
} Trial;

static void trial_assume(Trial *trial, const Expr *expr, const Type *type)
{
    g_hash_table_insert(trial->scope.substitutes, (Expr *)expr,
                        (Value *)value_unknown(trial->ev.arena, type));
}

static void trial_start(Trial *trial, const Inference *inference, const Expr *expr,
                        const Type *type)
{
    *trial = (Trial){.scope = {resolve_nothing, g_hash_table_new(NULL, NULL)}};
    trial->ev = (Evaluator){.arena = inference->arena,
                            .diags = &trial->errors,
                            .scope = &trial->scope,
                            .bindings = inference->bindings};
    trial_assume(trial, expr, type);
}

/* Repeats its error, if any, as a warning. `summary` may be NULL for the error's own. */
static void trial_finish(Trial *trial, Inference *inference, const char *summary)
{
    const Diag *error = trial->errors.count ? trial->errors.items[0] : NULL;
    inference->shape_tests += error && !inference->diags;
    if (error && inference->diags) {
        Diag *diag =
            diag_warning(inference->diags, error->span, "%s", summary ? summary : error->summary);
        diag_detail(diag, "%s", error->detail);
        if (error->hint)
            diag_hint(diag, "%s", error->hint);
        if (error->fix.text)
            diag_fix(diag, error->fix.span, str_of(error->fix.text));
    }
    diags_clear(&trial->errors);
    g_hash_table_unref(trial->scope.substitutes);
}

static bool looks_misspelt(const Expr *expr, const Type *object)
{
    if (expr->kind != EXPR_ATTRIBUTE)
        return false;
    Suggestion suggestion = suggest_for(expr->attribute.name.text);
    for (size_t i = 0; i < object->count; i++)
        suggest_offer(&suggestion, object->members[i].name);
    return suggestion.best.len > 0;
}

void warn_of_access(Inference *inference, const Expr *expr, const Type *base)
{
    if (type_is_data(inference, base) && inference->diags &&
        (inference->conditions || !looks_misspelt(expr, base)))
        return;
    Trial trial;
    trial_start(&trial, inference, expr_base(expr), base);
    if (expr->kind == EXPR_INDEX)
        trial_assume(&trial, expr->index.key, &type_string);
    eval_expr(&trial.ev, expr);
    trial_finish(&trial, inference, NULL);
}

/* As far as the defaults tell. */
static bool has_instance(const Inference *inference, const Decl *call, Str key)
{
    Analysis *analysis = inference->analysis;
    if (!call->for_each)
        return false;
    const Value *each =
        analysis_evaluate(analysis, analysis_preview(analysis), call, NULL, call->for_each);
    if (!value_has_items(each))
        return false;
    if (type_is_mapping(each->type))
        return value_get(each, key) != NULL;
    return each->type->kind == TYPE_SET && each->type->element->kind == TYPE_STRING &&
           value_set_has(each, value_string(analysis->arena, key)) == EQUALITY_TRUE;
}

void warn_of_missing_key(Inference *inference, const Expr *expr, const Type *instances)
{
    const Expr *object = expr->attribute.object;
    const Decl *call = type_module(inference, instances->element)->call;
    Str output = expr->attribute.name.text;
    Reference reference;
    bool names_call =
        reference_of(object, inference->bindings, &reference) && reference.kind == REFERENCE_MODULE;
    if (!inference->diags || !(names_call || object->kind == EXPR_SPLAT_ITEM) ||
        has_instance(inference, call, output))
        return;

    Diag *diag = diag_warning(inference->diags, expr->attribute.name.span, "Missing instance key");
    diag_detail(diag,
                "module.%.*s sets for_each, so it is a map of instances, and \"%.*s\" is "
                "taken as a key.",
                STR_ARG(call->name), STR_ARG(output));
    diag_hint(diag,
              "Write module.%.*s[\"KEY\"].%.*s for one, or values(module.%.*s)[*].%.*s for all.",
              STR_ARG(call->name), STR_ARG(output), STR_ARG(call->name), STR_ARG(output));
}

/* Inference blurs lists with tuples and sets, and may give an object attributes that only some
 * values have. So only a difference of shape counts. */
static bool differs_in_shape(const Type *type, const Type *wanted)
{
    if (type->kind == TYPE_DYNAMIC || wanted->kind == TYPE_DYNAMIC)
        return false;
    if (type_is_sequence(type) != type_is_sequence(wanted) ||
        type_is_mapping(type) != type_is_mapping(wanted))
        return true;
    if (!type_is_collection(wanted))
        return false;
    bool differs = type_is_collection(type) && differs_in_shape(type->element, wanted->element);
    for (size_t i = 0; i < type->count && !differs; i++)
        differs = differs_in_shape(type->members[i].type, wanted->element);
    return differs;
}

static void try_conversion(Inference *inference, const Expr *expr, const Type *type,
                           const Type *wanted, const char *what, const char *summary)
{
    Trial trial;
    trial_start(&trial, inference, expr, type);
    eval_as(&trial.ev, expr, wanted, what);
    trial_finish(&trial, inference, summary);
}

void expect_type(Inference *inference, const Expr *expr, const Type *type, const Type *wanted,
                 const char *role, Str name)
{
    if (!wanted || !differs_in_shape(type, wanted))
        return;
    Str what = name.len ? str_printf(inference->arena, "the %s \"%.*s\"", role, STR_ARG(name))
                        : str_printf(inference->arena, "this %s", role);
    try_conversion(inference, expr, type, wanted, what.ptr, NULL);
}

void expect_text(Inference *inference, const Expr *expr, const Type *type)
{
    if (type->kind >= TYPE_LIST)
        try_conversion(inference, expr, type, &type_string, "a part of a string or a key",
                       "Collection in a string");
}

void expect_collection(Inference *inference, const Expr *expr, const Type *type)
{
    if (!type_is_primitive(type) || !inference->diags)
        return;
    diag_detail(diag_warning(inference->diags, expr->span, "Not a collection"),
                "Only a list, set or map can be gone through, and %s is %s.",
                expr_quote(inference->arena, expr), type_phrase(inference->arena, type));
}
