#include "config/warnings.h"

#include "base/suggest.h"
#include "config/layout.h"

/* A value, and the nearest expression that is known to hold it. */
typedef struct {
    const Value *value;
    const Expr *expr;
    bool exact; /* `expr` is the value itself, and not something around it */
} Written;

static void check(Written written, const Type *type, Diags *diags);

static void warn(const Value *object, Name name, bool exact, const Type *type, Diags *diags)
{
    Suggestion suggestion = suggest_for(name.text);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (size_t i = 0; i < type->count; i++) {
        Str member = type->members[i].name;
        if (!value_get(object, member))
            suggest_offer(&suggestion, member);
        g_string_append_printf(kept, "%s%.*s", i ? ", " : "", STR_ARG(member));
    }
    Diag *diag =
        diag_warning(diags, name.span, "Attribute \"%.*s\" is dropped", STR_ARG(name.text));
    diag_detail(diag, "The type has no such attribute, so its value is never used.");
    if (!suggest_hint(&suggestion, diag, exact ? name_inner_span(name) : NO_SPAN) && kept->len)
        diag_hint(diag, "The type has: %s.", kept->str);
}

static void check_entry(const Value *mapping, Name name, Written item, const Type *type,
                        Diags *diags)
{
    const TypeMember *member = type->kind == TYPE_OBJECT ? type_member(type, name.text) : NULL;
    if (type->kind == TYPE_MAP || member)
        check(item, member ? member->type : type->element, diags);
    else
        warn(mapping, name, item.exact, type, diags);
}

static void check_mapping(Written written, const Type *type, Diags *diags)
{
    const Value *value = written.value;
    const Expr *expr = written.expr;
    bool spelt_out = written.exact && expr->kind == EXPR_OBJECT;
    Str key;
    for (size_t i = 0; spelt_out && i < expr->object.count; i++)
        spelt_out = expr_is_string(expr->object.items[i].key, &key) && value_get(value, key);

    for (size_t i = 0; spelt_out && i < expr->object.count; i++) {
        const ObjectItem *item = &expr->object.items[i];
        expr_is_string(item->key, &key);
        check_entry(value, (Name){key, item->key->span},
                    (Written){value_get(value, key), item->value, true}, type, diags);
    }
    for (size_t i = 0; !spelt_out && i < value->length; i++)
        check_entry(value, (Name){value->keys[i], expr->span}, (Written){value->items[i], expr},
                    type, diags);
}

static void check_sequence(Written written, const Type *type, Diags *diags)
{
    const Value *value = written.value;
    const Expr *expr = written.expr;
    bool spelt_out =
        written.exact && expr->kind == EXPR_TUPLE && expr->tuple.count == value->length;
    if (type->kind == TYPE_TUPLE && type->count != value->length)
        return;
    for (size_t i = 0; i < value->length; i++)
        check((Written){value->items[i], spelt_out ? expr->tuple.items[i] : expr, spelt_out},
              type->kind == TYPE_TUPLE ? type->members[i].type : type->element, diags);
}

/* A sensitive value's keys may be secrets too. */
static void check(Written written, const Type *type, Diags *diags)
{
    const Value *value = written.value;
    if (!value_is_present(value) || value_is_sensitive(value))
        return;
    if (type_is_mapping(type) && type_is_mapping(value->type))
        check_mapping(written, type, diags);
    else if (type_is_sequence(type) && type_is_sequence(value->type))
        check_sequence(written, type, diags);
}

void warn_dropped_attributes(const Value *value, const Expr *expr, const Type *type, Diags *diags)
{
    check((Written){value, expr, true}, type, diags);
}

void warn_instead(Diags *diags, Diags *found)
{
    for (size_t i = 0; i < found->count; i++)
        found->items[i]->severity = SEVERITY_WARNING;
    diags_append(diags, found);
    diags_clear(found);
}

void hide_lines_if(Diags *diags, size_t first, bool sensitive)
{
    for (size_t i = first; sensitive && i < diags->count; i++)
        diags->items[i]->hide_source = true;
}
