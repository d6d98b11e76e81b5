/* Finding, testing and choosing among elements. */
#include "funcs/builtin.h"
#include "value/convert.h"
#include "value/number.h"

static const Value *fn_alltrue(Call *call)
{
    const Value *list = call->args[0];
    for (size_t i = 0; i < list->length; i++) {
        if (!value_is_known(list->items[i]))
            return call_unknown(call);
        if (value_is_null(list->items[i]) || !list->items[i]->boolean)
            return value_bool(false);
    }
    return value_bool(true);
}

static const Value *fn_anytrue(Call *call)
{
    const Value *list = call->args[0];
    for (size_t i = 0; i < list->length; i++)
        if (value_is_present(list->items[i]) && list->items[i]->boolean)
            return value_bool(true);
    return value_is_wholly_known(list) ? value_bool(false) : call_unknown(call);
}

static const Type *coalesce_type(Call *call)
{
    if (call->count == 0)
        return call_fail(call, "there must be at least one argument");
    const Type **types = ARENA_ARRAY(call->arena, const Type *, call->count);
    for (size_t i = 0; i < call->count; i++)
        types[i] = call->args[i]->type;
    const Type *type = type_unify(call->arena, types, call->count);
    return type ? type : call_fail(call, "the arguments have no type in common");
}

static const Value *fn_coalesce(Call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const Value *value = arg_convert(call, i, call->result);
        if (!value)
            return NULL;
        if (!value_is_known(value))
            return call_unknown(call);
        if (!value_is_null(value) && (call->result->kind != TYPE_STRING || value->length))
            return value;
    }
    return call_fail(call, "every argument is null or an empty string");
}

static const Value *fn_coalescelist(Call *call)
{
    for (size_t i = 0; i < call->count && value_is_known(call->args[i]); i++)
        if (!type_is_indexed(call->args[i]->type))
            return arg_fail_not_indexed(call, i);

    for (size_t i = 0; i < call->count; i++) {
        const Value *list = call->args[i];
        if (!value_is_known(list))
            return call_unknown(call);
        if (!value_is_null(list) && list->length)
            return list;
    }
    return call_fail(call, "no argument is a list with an element");
}

/* The place of the first item that equals the second argument, or the list's length. An item that
 * may equal it sets `unknown`. */
static size_t find_item(Call *call, bool *unknown)
{
    const Value *list = call->args[0];
    size_t at = 0;
    for (Equality equality; at < list->length; at++) {
        if ((equality = value_equals(list->items[at], call->args[1])) == EQUALITY_TRUE)
            break;
        *unknown |= equality == EQUALITY_UNKNOWN;
    }
    return at;
}

static const Value *fn_contains(Call *call)
{
    const Value *list = call->args[0];
    const Value *wanted = call->args[1];
    if (!type_is_sequence(list->type))
        return arg_fail_type(call, 0, "a list, set or tuple");

    if (list->type->kind == TYPE_SET && value_is_wholly_known(list) &&
        value_is_wholly_known(wanted) && type_equal(list->type->element, wanted->type))
        return value_bool(value_set_has(list, wanted) == EQUALITY_TRUE);

    bool unknown = false;
    if (find_item(call, &unknown) < list->length)
        return value_bool(true);
    return unknown ? call_unknown(call) : value_bool(false);
}

/* Alike for wholly known values that are equal, and for numbers that differ only past the precision
 * of a double. Many of those make a table slow. */
static guint hash_value(const void *pointer)
{
    const Value *value = pointer;
    if (value_is_null(value))
        return 0;
    if (value->type->kind == TYPE_BOOL)
        return value->boolean;
    if (value->type->kind == TYPE_STRING)
        return str_hash(value_text(value));
    if (value->type->kind == TYPE_NUMBER) {
        int64_t integer;
        if (number_to_int(value, &integer))
            return str_hash((Str){(const char *)&integer, sizeof integer});
        double real = number_to_double(value);
        return str_hash((Str){(const char *)&real, sizeof real});
    }
    guint hash = 1;
    for (size_t i = 0; i < value->length; i++) {
        hash = hash * 0x9e3779b1U + hash_value(value->items[i]);
        if (value->type->kind == TYPE_MAP)
            hash ^= str_hash(value->keys[i]);
    }
    return hash;
}

static gboolean values_are_equal(const void *a, const void *b)
{
    return value_equals(a, b) == EQUALITY_TRUE;
}

static const Value *fn_distinct(Call *call)
{
    const Value *list = call->args[0];
    if (!value_is_wholly_known(list))
        return call_unknown(call);

    g_autoptr(GHashTable) seen = g_hash_table_new(hash_value, values_are_equal);
    const Value **items = ARENA_ARRAY(call->arena, const Value *, list->length);
    size_t count = 0;
    for (size_t i = 0; i < list->length; i++) {
        if (!call_has_time(call))
            return NULL;
        if (g_hash_table_add(seen, (void *)list->items[i]))
            items[count++] = list->items[i];
    }
    return call_sequence(call, items, count);
}

static const Value *fn_index(Call *call)
{
    const Value *list = call->args[0];
    if (!type_is_indexed(list->type))
        return arg_fail_not_indexed(call, 0);

    bool unknown = false;
    size_t at = find_item(call, &unknown);
    if (unknown)
        return call_unknown(call);
    return at < list->length ? value_int(call->arena, (int64_t)at)
                             : arg_fail(call, 1, "the list has no such element");
}

static const Type *key_list_type(Call *call)
{
    const Type *types[] = {call->args[1]->type, call->args[2]->type};
    const Type *type = type_unify(call->arena, types, 2);
    return type ? type : arg_fail(call, 2, "its elements must have the type of the keys");
}

static const Type *matchkeys_type(Call *call)
{
    return key_list_type(call) ? call->args[0]->type : NULL;
}

static const Value *fn_matchkeys(Call *call)
{
    const Value *values = call->args[0];
    if (call->args[1]->length != values->length)
        return arg_fail(call, 1, "there must be as many keys as values");

    const Type *type = key_list_type(call);
    const Value *keys = arg_convert(call, 1, type);
    const Value *searched = keys ? arg_convert(call, 2, type) : NULL;
    if (!searched)
        return NULL;
    if (searched->length == 0 || values->length == 0)
        return call_sequence(call, NULL, 0);
    if (!value_is_wholly_known(values) || !value_is_wholly_known(keys) ||
        !value_is_wholly_known(searched))
        return call_unknown(call);

    g_autoptr(GHashTable) wanted = g_hash_table_new(hash_value, values_are_equal);
    for (size_t i = 0; i < searched->length && call_has_time(call); i++)
        g_hash_table_add(wanted, (void *)searched->items[i]);
    const Value **items = ARENA_ARRAY(call->arena, const Value *, values->length);
    size_t count = 0;
    for (size_t i = 0; i < keys->length && call_has_time(call); i++)
        if (g_hash_table_contains(wanted, keys->items[i]))
            items[count++] = values->items[i];
    return call_has_time(call) ? call_sequence(call, items, count) : NULL;
}

static void *fail_more_than_one(Call *call)
{
    return arg_fail(call, 0, "must have at most one element");
}

static const Type *one_type(Call *call)
{
    const Type *type = call->args[0]->type;
    if (!type_is_sequence(type))
        return arg_fail_type(call, 0, "a list, set or tuple");
    if (type->kind != TYPE_TUPLE)
        return type->element;
    if (type->count > 1)
        return fail_more_than_one(call);
    return type->count ? type->members[0].type : &type_dynamic;
}

static const Value *fn_one(Call *call)
{
    const Value *list = call->args[0];
    if (!length_is_known(list))
        return call_unknown(call);
    if (list->length > 1)
        return fail_more_than_one(call);
    return list->length ? list->items[0] : value_null(call->arena, call->result);
}

static const Type bool_list = {.kind = TYPE_LIST, .element = &type_bool};

const Function search_functions[] = {
    {
        .name = "alltrue",
        .params = {{"list", &bool_list}},
        .result = &type_bool,
        .summary = "Tells whether every element is true, as it is in an empty list.",
        .example = {"alltrue([true, false])", "false"},
        .body = fn_alltrue,
    },
    {
        .name = "anytrue",
        .params = {{"list", &bool_list}},
        .result = &type_bool,
        .summary = "Tells whether some element is true.",
        .example = {"anytrue([true, false])", "true"},
        .body = fn_anytrue,
    },
    {
        .name = "coalesce",
        .rest = {"vals", &type_dynamic, TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC},
        .result = &type_dynamic,
        .summary = "Picks the first argument that is neither null nor an empty string.",
        .example = {"coalesce(null, \"\", \"web\")", "\"web\""},
        .result_type = coalesce_type,
        .body = fn_coalesce,
    },
    {
        .name = "coalescelist",
        .rest = {"vals", &type_dynamic, TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC},
        .result = &type_dynamic,
        .summary = "Picks the first list that is not empty.",
        .example = {"coalescelist([], [\"web\"])", "[ \"web\", ]"},
        .body = fn_coalescelist,
    },
    {
        .name = "contains",
        .params = {{"list", &type_dynamic}, {"value", &type_dynamic}},
        .result = &type_bool,
        .summary = "Tells whether a list or a set has an element equal to value.",
        .example = {"contains([\"a\", \"b\"], \"b\")", "true"},
        .body = fn_contains,
    },
    {
        .name = "distinct",
        .params = {{"list", &type_dynamic_list}},
        .result = &type_dynamic_list,
        .summary = "Keeps the first of each repeated element.",
        .example = {"distinct([2, 1, 2])", "tolist([ 2, 1, ])"},
        .result_type = type_of_first,
        .body = fn_distinct,
    },
    {
        .name = "index",
        .params = {{"list", &type_dynamic}, {"value", &type_dynamic}},
        .result = &type_number,
        .summary = "Finds where value first is in a list. Its absence is an error.",
        .example = {"index([\"a\", \"b\"], \"b\")", "1"},
        .body = fn_index,
    },
    {
        .name = "matchkeys",
        .params = {{"values", &type_dynamic_list},
                   {"keys", &type_dynamic_list},
                   {"searchset", &type_dynamic_list}},
        .result = &type_dynamic_list,
        .summary = "Keeps each value whose key, at the same index, is in searchset.",
        .example = {"matchkeys([\"a\", \"b\"], [\"eu\", \"us\"], [\"us\"])", "tolist([ \"b\", ])"},
        .result_type = matchkeys_type,
        .body = fn_matchkeys,
    },
    {
        .name = "one",
        .params = {{"list", &type_dynamic}},
        .result = &type_dynamic,
        .nullable = true,
        .summary = "Gives the only element, or null if there is none. More is an error.",
        .example = {"one([\"web\"])", "\"web\""},
        .result_type = one_type,
        .body = fn_one,
    },
    {0},
};
