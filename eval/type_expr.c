/* Type constraints, which are written as expressions and read by their shape. */
#include "eval/pass.h"

#include "base/suggest.h"

static Diag *fail_type(Pass *pass, const Expr *expr, const char *detail)
{
    return pass_fail(pass, expr->span, NULL, "Invalid type", "%s", detail);
}

/* TYPE_DYNAMIC for a name that is no kind's. */
static TypeKind kind_named(Str name)
{
    for (TypeKind kind = TYPE_BOOL; kind <= TYPE_OBJECT; kind++) {
        if (str_is(name, type_kind_name(kind)))
            return kind;
    }
    return TYPE_DYNAMIC;
}

/* For a type that other languages name differently; otherwise NULL. */
static const char *usual_name(Str name)
{
    static const char *const synonyms[][2] = {
        {"int", "number"}, {"integer", "number"}, {"float", "number"}, {"boolean", "bool"},
        {"str", "string"}, {"text", "string"},    {"array", "list"},   {"dict", "map"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (str_is(name, synonyms[i][0]))
            return synonyms[i][1];
    }
    return NULL;
}

static void fail_unknown_name(Pass *pass, const Expr *expr, Name name)
{
    Diag *diag = fail_type(pass, expr,
                           "The types are string, number, bool, any, list(T), set(T), map(T), "
                           "tuple([T, ...]) and object({ name = T, ... }).");
    Suggestion suggestion = suggest_for(name.text);
    suggest_offer(&suggestion, STR("any"));
    for (TypeKind kind = TYPE_BOOL; kind <= TYPE_OBJECT; kind++)
        suggest_offer(&suggestion, str_of(type_kind_name(kind)));
    if (usual_name(name.text))
        suggestion.best = str_of(usual_name(name.text));
    if (diag && name.text.len)
        suggest_hint(&suggestion, diag, name.span);
}

static const Type *keyword_type(Pass *pass, const Expr *expr)
{
    static const Type *const primitives[] = {
        [TYPE_BOOL] = &type_bool, [TYPE_NUMBER] = &type_number, [TYPE_STRING] = &type_string};
    TypeKind kind = kind_named(expr->name);
    if (str_is(expr->name, "any"))
        return &type_dynamic;
    if (kind == TYPE_DYNAMIC)
        fail_unknown_name(pass, expr, (Name){expr->name, expr->span});
    else if (kind < TYPE_LIST)
        return primitives[kind];
    else
        pass_fail(pass, expr->span, NULL, "Invalid type", "Say what the %s holds, as in %s(%s).",
                  type_kind_name(kind), type_kind_name(kind),
                  kind == TYPE_TUPLE    ? "[string, number]"
                  : kind == TYPE_OBJECT ? "{ name = string }"
                                        : "string");
    return NULL;
}

static const Type *tuple_type(Pass *pass, const Expr *expr)
{
    if (expr->kind != EXPR_TUPLE) {
        fail_type(pass, expr, "A tuple's types go in brackets: tuple([string, number]).");
        return NULL;
    }
    TypeMember *members = ARENA_ARRAY(pass->arena, TypeMember, expr->tuple.count);
    bool valid = true;
    for (size_t i = 0; i < expr->tuple.count; i++) {
        members[i].type = pass_type(pass, expr->tuple.items[i]);
        valid = valid && members[i].type;
    }
    return valid ? type_tuple(pass->arena, members, expr->tuple.count) : NULL;
}

/* A default is a constant, whatever surrounds the type. */
static const Value *default_value(Pass *pass, const Expr *expr, const Type *type)
{
    Diags ignored = {0};
    Evaluator constants = {pass->arena, pass->muted ? &ignored : pass->ev->diags};
    const Value *value = eval_as(&constants, expr, type, "the attribute's default");
    diags_clear(&ignored);
    pass->failures += value_is_error(value);
    return value_is_error(value) ? NULL : value;
}

static bool read_attribute(Pass *pass, const Expr *expr, TypeMember *member)
{
    member->optional = expr->kind == EXPR_CALL && str_is(expr->call.name.text, "optional");
    if (member->optional && (expr->call.count < 1 || expr->call.count > 2)) {
        fail_type(pass, expr, "optional takes a type and perhaps a default: optional(number, 22).");
        return false;
    }
    member->type = pass_type(pass, member->optional ? expr->call.arguments[0] : expr);
    if (!member->type || !member->optional || expr->call.count == 1)
        return member->type;
    member->fallback = default_value(pass, expr->call.arguments[1], member->type);
    return member->fallback;
}

static bool read_name(Pass *pass, const Expr *object, size_t index, TypeMember *members)
{
    const ObjectItem *item = &object->object.items[index];
    if (!item->bare_key) {
        fail_type(pass, item->key, "An attribute's name is written bare here, without quotes.");
        return false;
    }
    members[index].name = value_text(item->key->literal);
    return true;
}

static const Type *without_repeats(Pass *pass, const Expr *expr, const Type *type)
{
    for (size_t i = 1; i < type->count; i++) {
        if (str_equal(type->keys[i - 1], type->keys[i])) {
            pass_fail(pass, expr->span, NULL, "Invalid type",
                      "The attribute \"%.*s\" is declared twice.", STR_ARG(type->keys[i]));
            return NULL;
        }
    }
    return type;
}

static const Type *object_type(Pass *pass, const Expr *expr)
{
    if (expr->kind != EXPR_OBJECT) {
        fail_type(pass, expr, "An object's attributes go in braces: object({ name = string }).");
        return NULL;
    }
    size_t count = expr->object.count;
    TypeMember *members = ARENA_ARRAY(pass->arena, TypeMember, count);
    bool valid = true;
    for (size_t i = 0; i < count; i++)
        valid &= read_name(pass, expr, i, members) &&
                 read_attribute(pass, expr->object.items[i].value, &members[i]);
    return valid ? without_repeats(pass, expr, type_object(pass->arena, members, count)) : NULL;
}

static const Type *constructed_type(Pass *pass, const Expr *expr)
{
    Name name = expr->call.name;
    TypeKind kind = kind_named(name.text);
    if (str_is(name.text, "optional")) {
        fail_type(pass, expr, "Only an attribute of an object can be optional.");
    } else if (kind == TYPE_DYNAMIC && !str_is(name.text, "any")) {
        fail_unknown_name(pass, expr, name);
    } else if (kind < TYPE_LIST) {
        fail_type(pass, expr, "This type is written as its name alone, without parentheses.");
    } else if (expr->call.count != 1) {
        pass_fail(pass, expr->span, NULL, "Invalid type", "%s(...) takes exactly one argument.",
                  type_kind_name(kind));
    } else if (kind == TYPE_TUPLE || kind == TYPE_OBJECT) {
        return (kind == TYPE_TUPLE ? tuple_type : object_type)(pass, expr->call.arguments[0]);
    } else {
        const Type *element = pass_type(pass, expr->call.arguments[0]);
        return element ? type_collection(pass->arena, kind, element) : NULL;
    }
    return NULL;
}

const Type *pass_type(Pass *pass, const Expr *expr)
{
    Str quoted;
    if (expr->kind == EXPR_NAME)
        return keyword_type(pass, expr);
    if (expr->kind == EXPR_CALL)
        return constructed_type(pass, expr);
    if (expr->kind == EXPR_ERROR)
        pass->broken = true;
    else if (expr_is_string(expr, &quoted))
        fail_type(pass, expr, "A type is written without quotes.");
    else
        fail_unknown_name(pass, expr, (Name){0});
    return NULL;
}

const Type *eval_type(Evaluator *ev, const Expr *expr)
{
    /* Two short forms from before types had arguments, which stand only alone. */
    if (expr->kind == EXPR_NAME && str_is(expr->name, "list"))
        return &type_dynamic_list;
    if (expr->kind == EXPR_NAME && str_is(expr->name, "map"))
        return &type_dynamic_map;
    Pass pass = pass_start(ev);
    return pass_type(&pass, expr);
}
