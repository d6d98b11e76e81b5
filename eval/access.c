/* Attributes, indexes and splats. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/number.h"
#include "value/print.h"
#include "value/range.h"

enum {
    KEY_WIDTH = 60
};

static const Value *marked_like(Pass *pass, const Value *value, const Value *base)
{
    return value_add_marks(pass->arena, value, value_marks(base));
}

/* The item of a map or object that is not null, or NULL if it has none. */
static const Value *mapping_item(Pass *pass, const Value *mapping, Str key)
{
    if (value_is_known(mapping)) {
        const Value *item = value_get(mapping, key);
        return item ? item : capture_base64(pass, mapping, key);
    }
    if (mapping->type->kind == TYPE_MAP)
        return value_unknown(pass->arena, mapping->type->element);
    const TypeMember *member = type_member(mapping->type, key);
    return member ? value_unknown(pass->arena, member->type) : capture_base64(pass, mapping, key);
}

/* The part of `expr` after what it is taken of. */
static Span step_span(const Expr *expr)
{
    return (Span){expr->span.source, MIN(expr_base(expr)->span.end, expr->span.end),
                  expr->span.end};
}

static const Value *fail_null(Pass *pass, const Expr *expr, const char *summary, const char *lacks)
{
    Diag *diag = pass_fail(pass, step_span(expr), expr_base(expr), summary,
                           "This value is null, so it has no %s.", lacks);
    if (diag && !expr_is_within_splat(expr))
        diag_hint(diag, "If it may be null, give a fallback: try(%s, null)",
                  expr_quote(pass->arena, expr));
    return pass_unknown(pass);
}

const Value *eval_attribute(Pass *pass, const Expr *expr)
{
    const Value *base = pass_eval_base(pass, expr->attribute.object);
    Str name = expr->attribute.name.text;
    if (value_is_null(base))
        return fail_null(pass, expr, "Attribute of a null value", "attributes");
    if (base->type->kind == TYPE_DYNAMIC)
        return base;

    bool mapping = type_is_mapping(base->type);
    const Value *item = mapping ? mapping_item(pass, base, name) : NULL;
    if (item)
        return marked_like(pass, item, base);

    Diag *diag = pass_fail(pass, step_span(expr), expr->attribute.object, "Unsupported attribute",
                           "This %s has no %s \"%.*s\".", type_kind_name(base->type->kind),
                           base->type->kind == TYPE_MAP ? "key" : "attribute", STR_ARG(name));
    if (mapping)
        advise_missing(pass, diag, expr, base, name);
    else
        advise_attribute(pass, diag, expr, base);
    return pass_unknown(pass);
}

static const char *key_text(Pass *pass, const Value *key)
{
    return pass->muted ? "" : value_brief(pass->arena, pass_guard(pass, key), KEY_WIDTH).ptr;
}

/* The values on both sides of the bracket explain the failure; the whole has none. */
static Diag *fail_index(Pass *pass, const Expr *expr, const char *detail)
{
    return pass_fail(pass, step_span(expr), expr, "Invalid index", "%s", detail);
}

static const Value *index_mapping(Pass *pass, const Expr *expr, const Value *base, const Value *key)
{
    const Value *item = mapping_item(pass, base, value_text(key));
    /* Terraform lets a key's mark pass to the item of a map, but not to that of an object. */
    if (item)
        return base->type->kind == TYPE_MAP ? marked_like(pass, item, key) : item;

    Diag *diag = pass_fail(pass, step_span(expr), expr, "Invalid index", "This %s has no key %s.",
                           type_kind_name(base->type->kind), key_text(pass, key));
    advise_missing(pass, diag, expr, base, value_is_sensitive(key) ? STR("") : value_text(key));
    return NULL;
}

static const char *why_out_of_range(Pass *pass, const Value *base, const Value *key, size_t length)
{
    if (value_is_sensitive(pass_guard(pass, base)) || value_is_sensitive(key))
        return "There is no element at this index.";
    if (!number_is_whole(key))
        return "An index must be a whole number.";
    if (number_sign(key) < 0)
        return "An index cannot be negative. element(list, -1) gives the last element.";
    if (length == 0)
        return "There are no elements, so no index is valid.";
    return str_printf(pass->arena,
                      "There is no element %s. Indexes start at 0, so the last is %zu.",
                      key_text(pass, key), length - 1)
        .ptr;
}

static const Value *index_sequence(Pass *pass, const Expr *expr, const Value *base,
                                   const Value *key)
{
    const Type *type = base->type;
    if (!value_is_known(base) && type->kind == TYPE_LIST)
        return value_unknown(pass->arena, type->element);

    size_t length = value_is_known(base) ? base->length : type->count;
    int64_t index;
    if (!number_to_int(key, &index) || index < 0 || (uint64_t)index >= length) {
        fail_index(pass, expr, why_out_of_range(pass, base, key, length));
        return NULL;
    }
    const Value *item = value_is_known(base)
                            ? base->items[index]
                            : value_unknown(pass->arena, type->members[index].type);
    return marked_like(pass, item, key);
}

static void fail_not_indexable(Pass *pass, const Expr *expr, const Value *base)
{
    TypeKind kind = base->type->kind;
    Diag *diag =
        fail_index(pass, expr,
                   kind == TYPE_SET ? "A set's elements have neither positions nor keys."
                                    : "Only a list, tuple, map or object has elements to index.");
    if (!diag || expr_is_within_splat(expr))
        return;
    const char *text = expr_quote(pass->arena, expr->index.collection);
    const char *key = expr_quote(pass->arena, expr->index.key);
    if (kind == TYPE_SET)
        diag_hint(diag,
                  "Write tolist(%s)[%s] to go by position, or contains(%s, %s) to test for one.",
                  text, key, text, key);
    else if (kind == TYPE_STRING)
        diag_hint(diag, "For one character, write substr(%s, %s, 1).", text, key);
}

/* NULL after a failure. */
static const Value *index_value(Pass *pass, const Expr *expr, const Value *base, const Value *given)
{
    const Type *type = base->type;
    if (type->kind == TYPE_DYNAMIC || given->type->kind == TYPE_DYNAMIC)
        return pass_unknown(pass);
    if (type_is_primitive(type) || type->kind == TYPE_SET) {
        fail_not_indexable(pass, expr, base);
        return NULL;
    }
    bool mapping = type_is_mapping(type);
    const Value *key =
        pass_convert(pass, expr->index.key, given, mapping ? &type_string : &type_number, NULL);
    if (!key) {
        Str detail = str_printf(pass->arena, "This %s is indexed by a %s, and the key is %s.",
                                type_kind_name(type->kind), mapping ? "string" : "number",
                                pass_phrase(pass, given));
        fail_index(pass, expr, detail.ptr);
        return NULL;
    }
    if (!value_is_known(key))
        return value_unknown(pass->arena, type_is_collection(type) ? type->element : &type_dynamic);
    return (mapping ? index_mapping : index_sequence)(pass, expr, base, key);
}

const Value *eval_index(Pass *pass, const Expr *expr)
{
    const Value *base = pass_eval_base(pass, expr->index.collection);
    const Value *key = pass_eval(pass, expr->index.key);
    if (value_is_null(base))
        return fail_null(pass, expr, "Index of a null value", "elements");
    if (value_is_null(key)) {
        fail_index(pass, expr, "The key is null.");
        return pass_unknown(pass);
    }
    const Value *item = index_value(pass, expr, base, key);
    return item ? marked_like(pass, item, base) : pass_unknown(pass);
}

static const Value *splat_item(Pass *pass, const Expr *expr, const Value *item)
{
    Binding binding;
    pass_bind(pass, &binding, STR(""), item);
    const Value *value = pass_eval_base(pass, expr->splat.each);
    pass_unbind(pass, 1);
    return value;
}

/* The type that a splat has over a sequence of type `source`. */
static const Type *splat_type(Pass *pass, const Expr *expr, const Type *source)
{
    Arena *arena = pass->arena;
    if (type_is_collection(source))
        return type_collection(arena, TYPE_LIST,
                               splat_item(pass, expr, value_unknown(arena, source->element))->type);
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, source->count);
    for (size_t i = 0; i < source->count; i++)
        members[i].type =
            splat_item(pass, expr, value_unknown(arena, source->members[i].type))->type;
    return type_tuple(arena, members, source->count);
}

static const Value *splat_items(Pass *pass, const Expr *expr, const Value *source)
{
    Arena *arena = pass->arena;
    const Value **items = ARENA_ARRAY(arena, const Value *, source->length);
    Rounds rounds = rounds_start(pass, expr, source);
    for (size_t i = 0; rounds_next(&rounds, i); i++)
        items[i] = splat_item(pass, expr, source->items[i]);
    if (!rounds_finish(&rounds))
        return NULL;

    if (source->type->kind == TYPE_TUPLE)
        return value_tuple(arena, items, source->length);
    if (source->length == 0)
        return value_list(arena, splat_type(pass, expr, source->type)->element, NULL, 0);
    const Value *list = value_collect(arena, TYPE_LIST, NULL, items, source->length);
    if (list)
        return list;
    pass_fail(pass, expr->span, expr->splat.source, "Inconsistent splat results",
              "A splat over a list makes a list, and these results differ in type. A for "
              "expression makes a tuple, whose elements may differ.");
    return pass_unknown(pass);
}

/* What stands in for a splat that failed. */
static const Value *failed_splat(Pass *pass, const Expr *expr, const Type *source)
{
    Observer *observer = pass->observer;
    bool muted = pass->muted;
    pass->observer = NULL;
    pass->muted = true;
    const Type *type = splat_type(pass, expr, source);
    pass->observer = observer;
    pass->muted = muted;
    return value_unknown(pass->arena, type);
}

const Value *eval_splat(Pass *pass, const Expr *expr)
{
    Arena *arena = pass->arena;
    size_t failures = pass->failures;
    const Value *given = pass_eval_base(pass, expr->splat.source);
    if (pass->failures > failures)
        return pass_unknown(pass);

    bool single = !type_is_sequence(given->type);
    if (value_is_null(given) && single)
        return marked_like(pass, value_tuple(arena, NULL, 0), given);
    if (value_is_null(given))
        return fail_null(pass, expr, "Splat of a null value", "elements");
    if (given->type->kind == TYPE_DYNAMIC)
        return given;
    if (!value_is_known(given) && !single) {
        const Type *type = splat_type(pass, expr, given->type);
        return marked_like(pass,
                           type->kind == TYPE_LIST
                               ? value_unknown_within(arena, type, value_range(given), true)
                               : value_unknown_not_null(arena, type),
                           given);
    }

    const Value *source =
        single ? value_tuple(arena, arena_copy(arena, &given, sizeof given), 1) : given;
    const Value *result = splat_items(pass, expr, source);
    /* A single value that may be null gives one element or none. */
    if (!value_is_never_null(given))
        result = pass_unknown(pass);
    return marked_like(pass, result ? result : failed_splat(pass, expr, source->type), given);
}
