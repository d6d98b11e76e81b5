/* Tuples and objects that are written out. */
#include "eval/pass.h"

#include "eval/rewrite.h"

const Value *eval_tuple(Pass *pass, const Expr *expr)
{
    const Value **items = ARENA_ARRAY(pass->arena, const Value *, expr->tuple.count);
    for (size_t i = 0; i < expr->tuple.count; i++)
        items[i] = pass_eval(pass, expr->tuple.items[i]);
    return value_tuple(pass->arena, items, expr->tuple.count);
}

const Value *object_key(Pass *pass, const Expr *expr, const Value *value)
{
    const Value *key =
        value_is_null(value) ? NULL : pass_convert(pass, expr, value, &type_string, NULL);
    if (!key)
        pass_fail(pass, expr->span, expr, "Invalid object key",
                  "A key must be a string, and this is %s.", pass_phrase(pass, value));
    return key && value_is_known(key) ? key : NULL;
}

/* Whether `key` is like a.b or a[0], which could be meant as a reference or as text. */
static bool is_ambiguous(const Expr *key)
{
    const Expr *first = key;
    while (first->kind == EXPR_ATTRIBUTE ||
           (first->kind == EXPR_INDEX && first->index.key->kind == EXPR_LITERAL))
        first = expr_base(first);
    return first != key && first->kind == EXPR_NAME;
}

static const Value *eval_key(Pass *pass, const ObjectItem *item)
{
    if (item->bare_key)
        return item->key->literal;
    if (!is_ambiguous(item->key))
        return object_key(pass, item->key, pass_eval(pass, item->key));

    Diag *diag = pass_fail(pass, item->key->span, NULL, "Ambiguous object key",
                           "This could be a reference, or a name with dots in it.");
    if (diag) {
        const char *text = expr_quote(pass->arena, item->key);
        diag_hint(diag, "Write (%s) for the value that it refers to, or \"%s\" for the name.", text,
                  text);
        diag_fix(diag, item->key->span,
                 str_printf(pass->arena, "(%.*s)", STR_ARG(span_text(item->key->span))));
    }
    return NULL;
}

static void remember_shape(Pass *pass, const Expr *expr, const Type *type)
{
    uint32_t *places = ARENA_ARRAY(pass->arena, uint32_t, expr->object.count);
    for (size_t i = 0; i < expr->object.count; i++) {
        Str key;
        if (!expr_is_string(expr->object.items[i].key, &key))
            return;
        places[i] = (uint32_t)(type_member(type, key) - type->members);
    }
    pass->shapes[pass->shape_count++ % SHAPES_REMEMBERED] = (Shape){expr, type, places};
}

static const Value *eval_shaped_object(Pass *pass, Shape shape)
{
    const Value **items = ARENA_ARRAY(pass->arena, const Value *, shape.type->count);
    for (size_t i = 0; i < shape.expr->object.count; i++)
        items[shape.places[i]] = pass_eval(pass, shape.expr->object.items[i].value);
    return value_object_of(pass->arena, shape.type, items);
}

const Value *eval_object(Pass *pass, const Expr *expr)
{
    for (size_t i = 0; i < SHAPES_REMEMBERED; i++) {
        if (pass->shapes[i].expr == expr)
            return eval_shaped_object(pass, pass->shapes[i]);
    }
    size_t count = expr->object.count;
    /* The second half is for sorting, since a warning needs the order as written. */
    g_autofree Entry *entries = g_new(Entry, 2 * count + 1);
    bool known = true;
    Marks marks = 0;
    for (size_t i = 0; i < count; i++) {
        const Value *key = eval_key(pass, &expr->object.items[i]);
        const Value *value = pass_eval(pass, expr->object.items[i].value);
        known = known && key;
        marks |= key ? value_marks(key) : 0;
        entries[i] = (Entry){key ? value_text(key) : (Str){0}, value};
    }
    const Value *object =
        known ? value_object(pass->arena, memcpy(entries + count, entries, count * sizeof *entries),
                             count)
              : NULL;
    if (pass->ev->lint && !marks && !pass->secret && (!object || object->length < count))
        lint_repeated_keys(pass, expr, entries);
    if (!object)
        return pass_unknown(pass);
    if (pass->depth > 0)
        remember_shape(pass, expr, object->type);
    return value_add_marks(pass->arena, object, marks);
}
