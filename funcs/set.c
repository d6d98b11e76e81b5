/* Sets. Arguments are first converted to one element type. */
#include "funcs/builtin.h"
#include "value/convert.h"
#include "value/range.h"

#include <math.h>

static const Type *common_set_type(Call *call)
{
    const Type **types = ARENA_ARRAY(call->arena, const Type *, call->count);
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        const Value *set = call->args[i];
        /* An empty literal has no element type to offer. */
        if (!value_is_known(set) || set->length || set->type->element->kind != TYPE_DYNAMIC)
            types[count++] = set->type->element;
    }
    const Type *element = count ? type_unify(call->arena, types, count) : &type_dynamic;
    if (!element)
        return call_fail(call, "the elements of the sets have no type in common");
    return type_collection(call->arena, TYPE_SET, element);
}

static bool convert_sets(Call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (!(call->args[i] = arg_convert(call, i, call->result)))
            return false;
    return true;
}

static const Value *fn_setunion(Call *call)
{
    uint64_t total = 0;
    for (size_t i = 0; i < call->count; i++)
        total += call->args[i]->length;
    if (!call_within(call, limit_parts(total)) || !convert_sets(call))
        return NULL;

    const Value **items = ARENA_ARRAY(call->arena, const Value *, total);
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++)
        for (size_t j = 0; j < call->args[i]->length; j++)
            items[count++] = call->args[i]->items[j];
    return call_collection(call, items, count);
}

/* The items of the first set for which every other set gives the answer `wanted`. */
static const Value *filter_first(Call *call, Equality wanted)
{
    if (!convert_sets(call))
        return NULL;
    for (size_t i = 0; i < call->count; i++)
        if (!value_is_wholly_known(call->args[i]))
            return call_unknown(call);

    const Value *first = call->args[0];
    const Value **items = ARENA_ARRAY(call->arena, const Value *, first->length);
    size_t count = 0;
    for (size_t i = 0; i < first->length; i++) {
        size_t other = 1;
        while (other < call->count && value_set_has(call->args[other], first->items[i]) == wanted)
            other++;
        if (other == call->count)
            items[count++] = first->items[i];
    }
    return value_set(call->arena, first->type->element, items, count);
}

static const Value *fn_setintersection(Call *call)
{
    return filter_first(call, EQUALITY_TRUE);
}

static const Value *fn_setsubtract(Call *call)
{
    return filter_first(call, EQUALITY_FALSE);
}

static const Type *common_element_type(Call *call, size_t index)
{
    const Type *type = call->args[index]->type;
    if (!type_is_sequence(type))
        return arg_fail_type(call, index, "a list, set or tuple");
    if (type->kind != TYPE_TUPLE)
        return type->element;
    if (type->count == 0)
        return &type_dynamic;

    const Type **types = ARENA_ARRAY(call->arena, const Type *, type->count);
    for (size_t i = 0; i < type->count; i++)
        types[i] = type->members[i].type;
    const Type *element = type_unify(call->arena, types, type->count);
    return element ? element : arg_fail(call, index, "its elements have no type in common");
}

static const Type *setproduct_type(Call *call)
{
    if (call->count < 2)
        return call_fail(call, "there must be at least two arguments");

    TypeKind kind = TYPE_LIST;
    TypeMember *members = ARENA_ARRAY(call->arena, TypeMember, call->count);
    for (size_t i = 0; i < call->count; i++) {
        if (!(members[i].type = common_element_type(call, i)))
            return NULL;
        if (call->args[i]->type->kind == TYPE_SET)
            kind = TYPE_SET;
    }
    return type_collection(call->arena, kind, type_tuple(call->arena, members, call->count));
}

/* Gives each item of an argument the type that it has in the product. */
static bool convert_factor(Call *call, size_t index)
{
    const Value *factor = call->args[index];
    const Type *type = call->result->element->members[index].type;
    const Value **items = ARENA_ARRAY(call->arena, const Value *, factor->length);
    for (size_t i = 0; i < factor->length; i++)
        if (!(items[i] = part_convert(call, factor->items[i], type))) {
            arg_fail(call, index, "its elements have no type in common");
            return false;
        }
    call->args[index] = value_tuple(call->arena, items, factor->length);
    return true;
}

static const Value *unknown_product(Call *call)
{
    Range range = {1, 1};
    for (size_t i = 0; i < call->count; i++) {
        Range factor = value_range(call->args[i]);
        /* Terraform makes no use of the bounds of a set that holds an unknown. */
        if (isinf(factor.most) || (value_is_known(call->args[i]) && factor.least < factor.most))
            return call_unknown(call);
        range = (Range){MIN(range.least, factor.least), MIN(range.most * factor.most, UINT32_MAX)};
    }
    return value_unknown_within(call->arena, call->result, range, true);
}

static const Value *fn_setproduct(Call *call)
{
    uint64_t total = 1;
    for (size_t i = 0; i < call->count; i++) {
        if (!length_is_known(call->args[i]))
            return unknown_product(call);
        total = MIN(total * call->args[i]->length, UINT32_MAX);
    }
    if (!call_within(call, limit_parts(total * (call->count + 1))))
        return NULL;
    for (size_t i = 0; total && i < call->count; i++)
        if (!convert_factor(call, i))
            return NULL;

    const Value **rows = ARENA_ARRAY(call->arena, const Value *, total);
    for (size_t row = 0; row < total; row++) {
        const Value **items = ARENA_ARRAY(call->arena, const Value *, call->count);
        for (size_t i = call->count, rest = row; i-- > 0; rest /= call->args[i]->length)
            items[i] = call->args[i]->items[rest % call->args[i]->length];
        rows[row] = value_tuple(call->arena, items, call->count);
    }
    return call_collection(call, rows, total);
}

const Function set_functions[] = {
    {
        .name = "setintersection",
        .params = {{"first_set", &type_dynamic_set}},
        .rest = {"other_sets", &type_dynamic_set},
        .result = &type_dynamic_set,
        .summary = "Keeps the elements that are in every set.",
        .example = {"setintersection([1, 2], [2, 3])", "toset([ 2, ])"},
        .result_type = common_set_type,
        .body = fn_setintersection,
    },
    {
        .name = "setproduct",
        .rest = {"sets", &type_dynamic, TAKES_UNKNOWN | TAKES_MARKED_ITEMS},
        .result = &type_dynamic,
        .summary = "Lists every way to take one element from each argument. It is a set if any "
                   "argument is.",
        .example = {"setproduct([\"a\"], [1, 2])", "tolist([ [ \"a\", 1, ], [ \"a\", 2, ], ])"},
        .result_type = setproduct_type,
        .body = fn_setproduct,
    },
    {
        .name = "setsubtract",
        .params = {{"a", &type_dynamic_set}, {"b", &type_dynamic_set}},
        .result = &type_dynamic_set,
        .summary = "Keeps the elements of a that are not in b.",
        .example = {"setsubtract([1, 2], [2, 3])", "toset([ 1, ])"},
        .result_type = common_set_type,
        .body = fn_setsubtract,
    },
    {
        .name = "setunion",
        .params = {{"first_set", &type_dynamic_set}},
        .rest = {"other_sets", &type_dynamic_set},
        .result = &type_dynamic_set,
        .summary = "Gathers the elements of all the sets.",
        .example = {"setunion([1], [1, 2])", "toset([ 1, 2, ])"},
        .result_type = common_set_type,
        .body = fn_setunion,
    },
    {0},
};
