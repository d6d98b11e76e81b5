/* Hints for a value of the wrong shape. */
#include "eval/pass.h"

#include "base/suggest.h"
#include "eval/rewrite.h"
#include "value/convert.h"
#include "value/print.h"

enum {
    MAX_NAMES_LISTED = 12
};

/* The type of the first item, as far as it is known. */
static const Type *item_type(const Type *type)
{
    return type_is_collection(type) ? type->element
           : type->count            ? type->members[0].type
                                    : &type_dynamic;
}

static bool has_attribute(const Type *type, Str name)
{
    return type->kind == TYPE_MAP || type_member(type, name);
}

void advise_conversion(Pass *pass, Diag *diag, const Expr *expr, const Value *value,
                       const Type *type)
{
    if (!diag)
        return;
    Arena *arena = pass->arena;
    const char *text = expr_quote(arena, expr);
    const Type *given = value->type;
    if (type_is_sequence(type) && type_is_collection(type) && !type_is_sequence(given) &&
        value_convert(arena, value, type->element, NULL) && type->element->kind != TYPE_DYNAMIC) {
        diag_hint(diag, "For a list of one, put it in brackets: [%s]", text);
        diag_fix(diag, expr->span, str_printf(arena, "[%.*s]", STR_ARG(span_text(expr->span))));
    } else if (type->kind == TYPE_STRING && type_is_sequence(given) &&
               type_converts(arena, item_type(given), &type_string)) {
        diag_hint(diag, "To make one string of its elements, write join(\", \", %s).", text);
    } else if (type->kind == TYPE_STRING && given->kind >= TYPE_LIST) {
        diag_hint(diag, "Take one part of it, or write jsonencode(%s) for all of it.", text);
    } else if (type->kind == TYPE_BOOL && given->kind == TYPE_NUMBER) {
        diag_hint(diag, "No number is true or false in itself. Compare it: %s != 0", text);
    } else if (type->kind == TYPE_BOOL && given->kind == TYPE_STRING) {
        diag_hint(diag, "To test for an empty string, write %s != \"\".", text);
    } else if (type_is_primitive(type) && given->kind >= TYPE_LIST) {
        diag_hint(diag, "To count its elements, write length(%s)%s.", text,
                  type->kind == TYPE_BOOL ? " > 0" : "");
    }
}

static size_t name_count(const Value *mapping)
{
    return value_is_present(mapping) ? mapping->length : mapping->type->count;
}

static Str name_at(const Value *mapping, size_t index)
{
    return value_is_present(mapping) ? mapping->keys[index] : mapping->type->members[index].name;
}

static void list_names(Diag *diag, const Value *mapping)
{
    size_t count = name_count(mapping);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, MAX_NAMES_LISTED); i++) {
        g_string_append(names, i ? ", " : "");
        print_quoted(names, name_at(mapping, i));
    }
    if (count > MAX_NAMES_LISTED)
        g_string_append_printf(names, " and %zu more", count - MAX_NAMES_LISTED);
    if (count)
        diag_hint(diag, "It has %s.", names->str);
}

/* `task.web.id` or `task.web[*].id`, where task.web has for_each. */
static bool advise_each_value(Pass *pass, Diag *diag, const Expr *expr, const Value *base, Str name)
{
    if (expr->kind != EXPR_ATTRIBUTE || !type_member(item_type(base->type), name))
        return false;
    const Expr *object = expr->attribute.object;
    if (object->kind == EXPR_SPLAT_ITEM) {
        diag_hint(diag, "A splat takes a map as one element. To go through its values, put it in "
                        "values(...) first.");
    } else if (expr_is_within_splat(object)) {
        return false;
    } else {
        const char *text = expr_quote(pass->arena, object);
        diag_hint(diag,
                  "Its elements have one. Write %s[\"key\"].%.*s for one of them, or "
                  "values(%s)[*].%.*s for all.",
                  text, STR_ARG(name), text, STR_ARG(name));
    }
    return true;
}

void advise_missing(Pass *pass, Diag *diag, const Expr *expr, const Value *base, Str name)
{
    if (!diag || advise_capture(diag, base, name))
        return;
    /* The keys of a sensitive map are part of the secret. */
    if (value_is_sensitive(pass_guard(pass, base)))
        return;
    if (advise_each_value(pass, diag, expr, base, name))
        return;
    Suggestion suggestion = suggest_for(name);
    for (size_t i = 0; name.len && i < name_count(base); i++)
        suggest_offer(&suggestion, name_at(base, i));
    Span misspelt = expr->kind == EXPR_ATTRIBUTE ? expr->attribute.name.span : NO_SPAN;
    if (!suggest_hint(&suggestion, diag, misspelt))
        list_names(diag, base);
}

void advise_attribute(Pass *pass, Diag *diag, const Expr *expr, const Value *base)
{
    const Expr *object = expr->attribute.object;
    Str name = expr->attribute.name.text;
    if (!diag || expr_is_within_splat(object))
        return;
    const char *text = expr_quote(pass->arena, object);
    if (type_is_sequence(base->type) && has_attribute(item_type(base->type), name)) {
        if (base->type->kind == TYPE_SET)
            diag_hint(diag, "Write %s[*].%.*s for that of each element.", text, STR_ARG(name));
        else
            diag_hint(diag, "Write %s[0].%.*s for one element, or %s[*].%.*s for all.", text,
                      STR_ARG(name), text, STR_ARG(name));
        diag_fix(diag, (Span){object->span.source, object->span.end, object->span.end}, STR("[*]"));
    } else if (str_is(name, "length") || str_is(name, "size") || str_is(name, "count")) {
        diag_hint(diag, "Write length(%s).", text);
    }
}
