/* The type of each kind of expression but calls. */
#include "analysis/inference.h"

#include "config/layout.h"
#include "config/names.h"
#include "value/number.h"

/* The evaluator can be given these too, and takes each name as unknown. */
typedef struct {
    Binding base;
    const Type *type;
} TypeBinding;

void inference_bind(Inference *inference, Str name, const Type *type)
{
    TypeBinding *binding = ARENA_NEW(inference->arena, TypeBinding);
    const Value *unknown = value_unknown(inference->arena, &type_dynamic);
    *binding = (TypeBinding){.base = {inference->bindings, name, unknown}, .type = type};
    inference->bindings = &binding->base;
}

static const Type *bound_type(const Inference *inference, Str name)
{
    for (const Binding *binding = inference->bindings; binding; binding = binding->outer) {
        if (str_equal(binding->name, name))
            return ((const TypeBinding *)binding)->type;
    }
    return NULL;
}

static const Type *instance_type(const Inference *inference, const Decl *decl)
{
    const Type *type = decl ? inference->analysis->types[decl->order] : NULL;
    return type ? type : &type_dynamic;
}

static const Type *declared_type(Inference *inference, const Decl *decl)
{
    const Type *type = instance_type(inference, decl);
    inference->shape_tests += inference->analysis->tests_shape[decl->order];
    if (!decl->count && !decl->for_each)
        return decl->broken && decl->kind != DECL_LOCAL ? type_forget(inference, type) : type;
    return type_collection(inference->arena, decl->count ? TYPE_LIST : TYPE_MAP, type);
}

static const Type *reference_type(Inference *inference, const Reference *reference)
{
    const Decl *decl = names_find(inference->module, reference);
    if (decl)
        return declared_type(inference, decl);
    if (reference->kind == REFERENCE_SELF && inference->decl && decl_is_resource(inference->decl))
        return instance_type(inference, inference->decl);
    if (reference->kind == REFERENCE_EACH)
        return str_is(reference->name, "key") ? &type_string : inference->each;
    if (reference->kind == REFERENCE_COUNT)
        return &type_number;
    return reference->kind == REFERENCE_PATH ? &type_string : &type_dynamic;
}

const Type *infer_attribute_of(Inference *inference, const Type *object, Name name)
{
    TypeObserver *observer = inference->observer;
    if (observer && observer->read)
        observer->read(observer, name, type_module(inference, object));
    if (object->kind == TYPE_DYNAMIC)
        return object;
    if (object->kind == TYPE_MAP)
        return object->element;
    const TypeMember *member = object->kind == TYPE_OBJECT ? type_member(object, name.text) : NULL;
    return member ? member->type : NULL;
}

/* In module.site.url, where the module has for_each, `url` is a key. That was hardly meant if it
 * is also an output, and no output follows it. */
static bool lacks_key(const Inference *inference, const Expr *expr, const Type *object)
{
    if (object->kind != TYPE_MAP || !type_module(inference, object->element))
        return false;
    const Expr *outer = inference->outer;
    return type_member(object->element, expr->attribute.name.text) &&
           !(outer && outer->kind == EXPR_ATTRIBUTE &&
             type_member(object->element, outer->attribute.name.text));
}

static const Type *infer_attribute(Inference *inference, const Expr *expr)
{
    const Type *object = infer(inference, expr->attribute.object);
    if (lacks_key(inference, expr, object)) {
        warn_of_missing_key(inference, expr, object);
        return type_forget(inference, object);
    }
    const Type *type = infer_attribute_of(inference, object, expr->attribute.name);
    if (!type)
        warn_of_access(inference, expr, object);
    return type ? type : &type_dynamic;
}

static const Type *infer_name(Inference *inference, const Expr *expr)
{
    Reference reference;
    if (inference->module && reference_of(expr, inference->bindings, &reference))
        return reference_type(inference, &reference);
    if (expr->kind == EXPR_ATTRIBUTE)
        return infer_attribute(inference, expr);
    const Type *type = bound_type(inference, expr->name);
    return type ? type : inference->unbound;
}

/* NULL if it has none. */
static const Type *item_at(Inference *inference, const Type *collection, const Expr *key)
{
    Str name;
    int64_t index;
    if (expr_is_string(key, &name) && !type_is_sequence(collection))
        return infer_attribute_of(inference, collection,
                                  (Name){name, name_inner_span((Name){name, key->span})});
    if (collection->kind == TYPE_SET || type_is_primitive(collection))
        return NULL;
    if (collection->kind == TYPE_TUPLE && key->kind == EXPR_LITERAL &&
        key->literal->type->kind == TYPE_NUMBER && number_to_int(key->literal, &index) &&
        index >= 0 && index < collection->count)
        return collection->members[index].type;
    return type_elements(inference, collection);
}

static const Type *infer_index(Inference *inference, const Expr *expr)
{
    const Type *collection = infer(inference, expr->index.collection);
    expect_text(inference, expr->index.key, infer(inference, expr->index.key));
    const Type *type = item_at(inference, collection, expr->index.key);
    if (!type)
        warn_of_access(inference, expr, collection);
    return type ? type : &type_dynamic;
}

static const Type *infer_splat(Inference *inference, const Expr *expr)
{
    const Type *source = infer(inference, expr->splat.source);
    const Binding *outer = inference->bindings;
    inference_bind(inference, STR(""),
                   type_is_sequence(source) ? type_elements(inference, source) : source);
    const Type *each = infer(inference, expr->splat.each);
    inference->bindings = outer;
    return type_collection(inference->arena, TYPE_LIST, each);
}

/* Returns whether it is a guard. */
static bool infer_condition(Inference *inference, const Expr *condition)
{
    size_t tests = inference->shape_tests;
    expect_type(inference, condition, infer(inference, condition), &type_bool, "condition",
                STR(""));
    return inference->shape_tests > tests;
}

/* For what is evaluated only where a condition holds. */
static const Type *infer_branch(Inference *inference, const Expr *expr, bool is_guarded)
{
    Diags *diags = inference->diags;
    inference->diags = is_guarded ? NULL : diags;
    inference->conditions++;
    const Type *type = infer(inference, expr);
    inference->conditions--;
    inference->diags = diags;
    return type;
}

static const Type *infer_conditional(Inference *inference, const Expr *expr)
{
    bool is_guarded = infer_condition(inference, expr->conditional.condition);
    const Type *then = infer_branch(inference, expr->conditional.then, is_guarded);
    const Type *type = type_join(inference, then,
                                 infer_branch(inference, expr->conditional.otherwise, is_guarded));
    return is_guarded ? type_forget(inference, type) : type;
}

static void infer_operand(Inference *inference, const Expr *operand, const Type *wanted)
{
    expect_type(inference, operand, infer(inference, operand), wanted, "operand", STR(""));
}

static const Type *infer_unary(Inference *inference, const Expr *expr)
{
    const Type *type = expr->unary.op == OP_NOT ? &type_bool : &type_number;
    infer_operand(inference, expr->unary.operand, type);
    return type;
}

static const Type *infer_binary(Inference *inference, const Expr *expr)
{
    Operator op = expr->binary.op;
    if (op == OP_AND || op == OP_OR) {
        infer_branch(inference, expr->binary.right, infer_condition(inference, expr->binary.left));
        return &type_bool;
    }
    const Type *wanted = op == OP_EQUAL || op == OP_NOT_EQUAL ? &type_dynamic : &type_number;
    infer_operand(inference, expr->binary.left, wanted);
    infer_operand(inference, expr->binary.right, wanted);
    return op >= OP_ADD ? &type_number : &type_bool;
}

static const Type *infer_tuple(Inference *inference, const Expr *expr)
{
    TypeMember *members = ARENA_ARRAY(inference->arena, TypeMember, expr->tuple.count);
    for (size_t i = 0; i < expr->tuple.count; i++)
        members[i].type = infer(inference, expr->tuple.items[i]);
    return type_tuple(inference->arena, members, expr->tuple.count);
}

static const Type *infer_object(Inference *inference, const Expr *expr)
{
    size_t count = expr->object.count;
    TypeMember *members = ARENA_ARRAY(inference->arena, TypeMember, count);
    bool has_computed_key = false;
    for (size_t i = 0; i < count; i++) {
        const ObjectItem *item = &expr->object.items[i];
        if (!expr_is_string(item->key, &members[i].name)) {
            expect_text(inference, item->key, infer(inference, item->key));
            has_computed_key = true;
        }
        members[i].type = infer(inference, item->value);
    }
    const Type *object = type_of_members(inference, members, count, !inference->loops || !count);
    return has_computed_key
               ? type_collection(inference->arena, TYPE_MAP, type_elements(inference, object))
               : object;
}

const Type *infer_presence(Inference *inference, const Expr *expr)
{
    size_t tests = inference->shape_tests;
    const Type *type = infer(inference, expr);
    if (inference->shape_tests > tests)
        inference->diags = NULL;
    return type;
}

static void bind_loop_variables(Inference *inference, const Loop *loop, const Type *collection)
{
    const Type *item = type_elements(inference, collection);
    if (loop->key_name.text.len) {
        /* What is inferred as a list may be a set, whose keys are its elements. */
        inference_bind(inference, loop->key_name.text,
                       type_is_mapping(collection)    ? &type_string
                       : collection->kind == TYPE_SET ? item
                                                      : &type_dynamic);
        inference->shape_tests +=
            collection->kind == TYPE_OBJECT && !type_is_data(inference, collection);
    }
    inference_bind(inference, loop->value_name.text, item);
}

static const Type *infer_loop(Inference *inference, const Expr *expr)
{
    const Loop *loop = expr->loop;
    Diags *diags = inference->diags;
    const Binding *outer = inference->bindings;
    const Type *collection = infer_presence(inference, loop->collection);
    expect_collection(inference, loop->collection, collection);
    bind_loop_variables(inference, loop, collection);

    inference->loops++;
    bool is_guarded = loop->condition && infer_condition(inference, loop->condition);
    if (is_guarded)
        inference->diags = NULL;
    inference->conditions += loop->condition != NULL;
    if (loop->key)
        expect_text(inference, loop->key, infer(inference, loop->key));
    const Type *value = infer(inference, loop->value);
    inference->conditions -= loop->condition != NULL;
    inference->diags = diags;
    inference->loops--;
    inference->bindings = outer;

    if (expr->kind == EXPR_TEMPLATE_FOR)
        return &type_string;
    if (is_guarded)
        value = type_forget(inference, value);
    if (loop->grouped)
        value = type_collection(inference->arena, TYPE_LIST, value);
    return type_collection(inference->arena, loop->key ? TYPE_MAP : TYPE_LIST, value);
}

static const Type *infer_template(Inference *inference, const Expr *expr)
{
    if (expr->template.unwrap)
        return infer(inference, expr->template.parts[0]->interpolation.value);
    for (size_t i = 0; i < expr->template.count; i++)
        infer(inference, expr->template.parts[i]);
    return &type_string;
}

/* An editor still asks about what the parser made of broken text. */
static const Type *infer_broken(Inference *inference, const Expr *expr)
{
    if (expr->inner)
        type_forget(inference, infer_branch(inference, expr->inner, true));
    return &type_dynamic;
}

static const Type *dispatch(Inference *inference, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ERROR:
        return infer_broken(inference, expr);
    case EXPR_LITERAL:
        return value_is_null(expr->literal) ? &type_nothing : expr->literal->type;
    case EXPR_NAME:
    case EXPR_ATTRIBUTE:
        return infer_name(inference, expr);
    case EXPR_INDEX:
        return infer_index(inference, expr);
    case EXPR_SPLAT:
        return infer_splat(inference, expr);
    case EXPR_SPLAT_ITEM:
        return bound_type(inference, STR(""));
    case EXPR_CALL:
        return infer_call(inference, expr);
    case EXPR_UNARY:
        return infer_unary(inference, expr);
    case EXPR_BINARY:
        return infer_binary(inference, expr);
    case EXPR_CONDITIONAL:
    case EXPR_TEMPLATE_IF:
        return infer_conditional(inference, expr);
    case EXPR_PARENS:
        return infer(inference, expr->inner);
    case EXPR_TUPLE:
        return infer_tuple(inference, expr);
    case EXPR_OBJECT:
        return infer_object(inference, expr);
    case EXPR_FOR:
    case EXPR_TEMPLATE_FOR:
        return infer_loop(inference, expr);
    case EXPR_TEMPLATE:
        return infer_template(inference, expr);
    case EXPR_INTERPOLATION:
        expect_text(inference, expr->interpolation.value,
                    infer(inference, expr->interpolation.value));
        return &type_string;
    }
    return &type_dynamic;
}

const Type *infer(Inference *inference, const Expr *expr)
{
    const Expr *current = inference->expr, *outer = inference->outer;
    inference->outer = current;
    inference->expr = expr;
    const Type *type = dispatch(inference, expr);
    type = type_limited(inference, type ? type : &type_dynamic);
    inference->expr = current;
    inference->outer = outer;

    TypeObserver *observer = inference->observer;
    if (observer && observer->leave)
        observer->leave(observer, expr, type);
    return type;
}

void infer_escaping(Inference *inference, const Expr *expr)
{
    const Type *type = infer(inference, expr);
    Inference at_expr = *inference;
    at_expr.expr = expr;
    type_forget(&at_expr, type);
}
