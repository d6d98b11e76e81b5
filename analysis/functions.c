/* The types of calls. A function's entry gives its result, unless that depends on its arguments. */
#include "analysis/inference.h"

#include "config/layout.h"
#include "funcs/function.h"

typedef struct {
    Inference *inference;
    const Expr *const *exprs;
    const Type **types; /* after `...`, the last is that of the elements */
    size_t count;       /* at least that of the function's parameters, and at least 1 */
    bool is_expanded;
} Given;

static const Type *collection_of(const Given *given, TypeKind kind, const Type *element)
{
    return type_collection(given->inference->arena, kind, element);
}

static const Type *first(const Given *given)
{
    return given->types[0];
}

static const Type *element(const Given *given)
{
    return type_elements(given->inference, given->types[0]);
}

static const Type *list_of_elements(const Given *given)
{
    return collection_of(given, TYPE_LIST, element(given));
}

static const Type *set_of_elements(const Given *given)
{
    return collection_of(given, TYPE_SET, element(given));
}

static const Type *map_of_elements(const Given *given)
{
    return collection_of(given, TYPE_MAP, element(given));
}

static const Type *any_argument(const Given *given)
{
    const Type *joined = &type_nothing;
    for (size_t i = 0; i < given->count; i++)
        joined = type_join(given->inference, joined, given->types[i]);
    return joined;
}

static const Type *any_element(const Given *given)
{
    const Type *joined = &type_nothing;
    for (size_t i = 0; i < given->count; i++)
        joined =
            type_join(given->inference, joined, type_elements(given->inference, given->types[i]));
    return joined;
}

static const Type *list_of_all_elements(const Given *given)
{
    return collection_of(given, TYPE_LIST, any_element(given));
}

static const Type *set_of_all_elements(const Given *given)
{
    return collection_of(given, TYPE_SET, any_element(given));
}

static const Type *chunks(const Given *given)
{
    return collection_of(given, TYPE_LIST, list_of_elements(given));
}

static const Type *leaves(Inference *inference, const Type *type)
{
    if (type->kind != TYPE_TUPLE)
        return type_is_sequence(type) ? leaves(inference, type->element) : type;
    const Type *joined = &type_nothing;
    for (size_t i = 0; i < type->count; i++)
        joined = type_join(inference, joined, leaves(inference, type->members[i].type));
    return joined;
}

static const Type *flattened(const Given *given)
{
    return collection_of(given, TYPE_LIST, leaves(given->inference, given->types[0]));
}

static const Type *zipped(const Given *given)
{
    return collection_of(given, TYPE_MAP, type_elements(given->inference, given->types[1]));
}

static const Type *combinations(const Given *given)
{
    Arena *arena = given->inference->arena;
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, given->count);
    for (size_t i = 0; i < given->count; i++)
        members[i].type = type_elements(given->inference, given->types[i]);
    const Type *tuple = type_tuple(arena, members, given->count);
    return collection_of(given, TYPE_LIST,
                         given->is_expanded ? type_forget(given->inference, tuple) : tuple);
}

static const Type *length(G_GNUC_UNUSED const Given *given)
{
    return &type_number;
}

static const Type *keys(const Given *given)
{
    Inference *inference = given->inference;
    const Type *mapping = given->types[0];
    inference->shape_tests += mapping->kind == TYPE_OBJECT;
    if (type_module(inference, mapping))
        type_forget(inference, mapping);
    return &type_string_list;
}

static const Type *looked_up(const Given *given)
{
    Inference *inference = given->inference;
    const Expr *key = given->exprs[1];
    const Type *found;
    Str name;
    if (expr_is_string(key, &name))
        found = infer_attribute_of(inference, given->types[0],
                                   (Name){name, name_inner_span((Name){name, key->span})});
    else
        found = element(given);
    inference->shape_tests += !found;
    /* The default stands in for what this type lacks, and says little of what others have. */
    if (!found)
        return type_forget(inference, given->types[given->count - 1]);
    return given->count > 2 ? type_join(inference, found, given->types[2]) : found;
}

static const struct {
    Str name;
    const Type *(*result)(const Given *given);
} rules[] = {
    {STR_INIT("chunklist"), chunks},
    {STR_INIT("coalesce"), any_argument},
    {STR_INIT("coalescelist"), list_of_all_elements},
    {STR_INIT("concat"), list_of_all_elements},
    {STR_INIT("distinct"), list_of_elements},
    {STR_INIT("element"), element},
    {STR_INIT("ephemeralasnull"), first},
    {STR_INIT("flatten"), flattened},
    {STR_INIT("keys"), keys},
    {STR_INIT("length"), length},
    {STR_INIT("lookup"), looked_up},
    {STR_INIT("matchkeys"), list_of_elements},
    {STR_INIT("merge"), any_argument},
    {STR_INIT("nonsensitive"), first},
    {STR_INIT("one"), element},
    {STR_INIT("reverse"), list_of_elements},
    {STR_INIT("sensitive"), first},
    {STR_INIT("setintersection"), set_of_all_elements},
    {STR_INIT("setproduct"), combinations},
    {STR_INIT("setsubtract"), set_of_all_elements},
    {STR_INIT("setunion"), set_of_all_elements},
    {STR_INIT("slice"), list_of_elements},
    {STR_INIT("tolist"), list_of_elements},
    {STR_INIT("tomap"), map_of_elements},
    {STR_INIT("toset"), set_of_elements},
    {STR_INIT("values"), list_of_elements},
    {STR_INIT("zipmap"), zipped},
};

static const Type *result_of(const Function *function, const Given *given)
{
    if (given->count >= MAX(function_param_count(function), 1)) {
        Str name = str_of(function->name);
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
            if (str_equal(name, rules[i].name))
                return rules[i].result(given);
        }
    }
    for (size_t i = 0; i < given->count; i++)
        type_forget(given->inference, given->types[i]);
    return function->result ? function->result : &type_dynamic;
}

/* As in can(regex("^a", name)), which asks about a value and not about its shape. */
static bool takes_only_primitives(const Inference *inference, const Expr *expr)
{
    const Function *function = expr->kind == EXPR_CALL
                                   ? function_find(&inference->analysis->host, expr->call.name.text)
                                   : NULL;
    for (size_t i = 0; function && i < expr->call.count; i++) {
        const Param *param = function_param(function, i);
        if (!param || !type_is_primitive(param->type))
            return false;
    }
    return function;
}

/* Nothing within try or can is a mistake. */
static const Type *infer_attempts(Inference *inference, const Expr *call, Form form)
{
    Diags *diags = inference->diags;
    inference->diags = NULL;
    const Type *joined = &type_nothing;
    for (size_t i = 0; i < call->call.count; i++)
        joined = type_join(inference, joined, infer(inference, call->call.arguments[i]));
    inference->diags = diags;
    inference->shape_tests += form == FORM_CAN && call->call.count == 1 &&
                              !takes_only_primitives(inference, call->call.arguments[0]);
    return form == FORM_CAN ? &type_bool : joined;
}

const Type *infer_call(Inference *inference, const Expr *call)
{
    static const Function unknown = {.name = ""};
    const Function *function = function_find(&inference->analysis->host, call->call.name.text);
    function = function ? function : &unknown;
    if (function->form == FORM_TRY || function->form == FORM_CAN)
        return infer_attempts(inference, call, function->form);

    /* The second argument of convert is a type. */
    size_t count = function->form == FORM_CONVERT ? MIN(call->call.count, 1) : call->call.count;
    Given given = {.inference = inference,
                   .exprs = call->call.arguments,
                   .types = ARENA_ARRAY(inference->arena, const Type *, count),
                   .count = count,
                   .is_expanded = call->call.expand};
    for (size_t i = 0; i < count; i++) {
        const Param *param = function_param(function, i);
        given.types[i] = infer(inference, given.exprs[i]);
        if (call->call.expand && i + 1 == count)
            given.types[i] = type_elements(inference, given.types[i]);
        else if (param)
            expect_type(inference, given.exprs[i], given.types[i], param->type, "parameter",
                        str_of(param->name));
    }
    bool renders = function->form == FORM_TEMPLATEFILE || function->form == FORM_TEMPLATESTRING;
    if (renders && count == 2 && !call->call.expand) {
        infer_template_call(inference, call, given.types[1]);
        return function->result;
    }
    return result_of(function, &given);
}
