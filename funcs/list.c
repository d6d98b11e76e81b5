/* Lists and tuples. Most of these give back the kind that they were given. */
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "value/convert.h"
#include "value/number.h"
#include "value/range.h"

#include <stdlib.h>

/* Terraform's own bound. */
enum {
    MAX_RANGE_LENGTH = 1024
};

static const Value **copy_items(Call *call, const Value *list, size_t start, size_t end)
{
    const Value **items = ARENA_ARRAY(call->arena, const Value *, end - start);
    for (size_t i = start; i < end; i++)
        items[i - start] = list->items[i];
    return items;
}

static const Value *fn_length(Call *call)
{
    const Value *value = call->args[0];
    TypeKind kind = value->type->kind;
    if (kind == TYPE_BOOL || kind == TYPE_NUMBER)
        return arg_fail_type(call, 0, "a string or a collection");
    if (kind == TYPE_DYNAMIC)
        return call_unknown(call);

    Range range = value_range(value);
    if (kind == TYPE_STRING) {
        range.least = (double)unicode_grapheme_count(value_text(value));
        range.most = value_is_known(value) ? range.least : range.most;
    }
    return range.least == range.most ? value_int(call->arena, (int64_t)range.least)
                                     : value_unknown_within(call->arena, &type_number, range, true);
}

static const Type *chunklist_type(Call *call)
{
    return type_collection(call->arena, TYPE_LIST, call->args[0]->type);
}

static const Value *fn_chunklist(Call *call)
{
    const Value *list = call->args[0];
    int64_t wanted;
    if (!arg_int(call, 1, 0, INT64_MAX, &wanted))
        return NULL;

    size_t size = wanted ? (size_t)wanted : list->length;
    const Value **chunks = NULL;
    size_t count = 0;
    for (size_t start = 0; start < list->length; start += size) {
        size_t end = MIN(start + size, list->length);
        const Value **items = copy_items(call, list, start, end);
        ARENA_APPEND(call->arena, chunks, count,
                     value_list(call->arena, list->type->element, items, end - start));
    }
    return call_sequence(call, chunks, count);
}

static const Value *fn_compact(Call *call)
{
    const Value *list = call->args[0];
    if (!value_is_wholly_known(list))
        return call_unknown(call);

    const Value **items = ARENA_ARRAY(call->arena, const Value *, list->length);
    size_t count = 0;
    for (size_t i = 0; i < list->length; i++)
        if (!value_is_null(list->items[i]) && list->items[i]->length)
            items[count++] = list->items[i];
    return call_sequence(call, items, count);
}

/* A list, if all the arguments are lists whose elements can have one type. */
static const Type *common_list_type(Call *call)
{
    const Type **types = ARENA_ARRAY(call->arena, const Type *, call->count);
    for (size_t i = 0; i < call->count; i++)
        if ((types[i] = call->args[i]->type)->kind != TYPE_LIST)
            return NULL;
    return type_unify(call->arena, types, call->count);
}

static const Type *concat_type(Call *call)
{
    if (call->count == 0)
        return call_fail(call, "there must be at least one list");
    const Type *list = common_list_type(call);
    if (list)
        return list;

    uint64_t total = 0;
    for (size_t i = 0; i < call->count; i++) {
        const Value *arg = call->args[i];
        if (!type_is_indexed(arg->type))
            return arg_fail_not_indexed(call, i);
        if (arg->type->kind == TYPE_LIST && !value_is_known(arg))
            return &type_dynamic;
        total += arg->type->kind == TYPE_LIST ? arg->length : arg->type->count;
    }
    if (!call_within(call, limit_parts(total)))
        return NULL;

    TypeMember *members = ARENA_ARRAY(call->arena, TypeMember, total);
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        const Type *type = call->args[i]->type;
        for (size_t j = 0; j < type->count; j++)
            members[count++].type = type->members[j].type;
        for (size_t j = 0; type->kind == TYPE_LIST && j < call->args[i]->length; j++)
            members[count++].type = type->element;
    }
    return type_tuple(call->arena, members, count);
}

static const Value *fn_concat(Call *call)
{
    uint64_t total = 0;
    for (size_t i = 0; i < call->count; i++)
        total += call->args[i]->length;
    if (!call_within(call, limit_parts(total)))
        return NULL;

    const Value **items = ARENA_ARRAY(call->arena, const Value *, total);
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        const Value *list = call->args[i];
        if (call->result->kind == TYPE_LIST && !(list = arg_convert(call, i, call->result)))
            return NULL;
        for (size_t j = 0; j < list->length; j++)
            items[count++] = list->items[j];
    }
    return call_collection(call, items, count);
}

/* The index wraps around, in both directions. */
static bool element_index(Call *call, size_t length, size_t *index)
{
    int64_t wanted;
    if (!arg_integer(call, 1, &wanted))
        return false;
    if (length == 0) {
        arg_fail(call, 0, "must not be empty");
        return false;
    }
    *index = (size_t)(wanted % (int64_t)length + (int64_t)length) % length;
    return true;
}

static const Type *element_type(Call *call)
{
    const Type *type = call->args[0]->type;
    if (!type_is_indexed(type))
        return arg_fail_not_indexed(call, 0);
    if (type->kind == TYPE_LIST)
        return type->element;
    if (!value_is_known(call->args[1]))
        return &type_dynamic;
    size_t index;
    return element_index(call, type->count, &index) ? type->members[index].type : NULL;
}

static const Value *fn_element(Call *call)
{
    size_t index;
    return element_index(call, call->args[0]->length, &index) ? call->args[0]->items[index] : NULL;
}

typedef struct {
    const Value **items;
    size_t count;
    bool unknown;
} Flattened;

static void flatten(Call *call, const Value *list, Flattened *flat)
{
    call->marks |= value_marks(list);
    if (!length_is_known(list)) {
        flat->unknown = true;
        return;
    }
    for (size_t i = 0; i < list->length; i++) {
        const Value *item = list->items[i];
        if (type_is_sequence(item->type) && !value_is_null(item))
            flatten(call, item, flat);
        else if (!value_is_known(item) && item->type->kind == TYPE_DYNAMIC)
            flat->unknown = true;
        else
            flat->items[flat->count++] = item;
    }
}

static size_t count_leaves(const Value *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->length; i++) {
        const Value *item = list->items[i];
        count += type_is_sequence(item->type) && value_is_present(item) ? count_leaves(item) : 1;
    }
    return count;
}

static const Value *fn_flatten(Call *call)
{
    const Value *list = call->args[0];
    if (!type_is_sequence(list->type))
        return arg_fail_type(call, 0, "a list, set or tuple");

    Flattened flat = {ARENA_ARRAY(call->arena, const Value *, count_leaves(list))};
    flatten(call, list, &flat);
    return flat.unknown ? call_unknown(call) : value_tuple(call->arena, flat.items, flat.count);
}

static const Value *fn_range(Call *call)
{
    if (call->count < 1 || call->count > 3)
        return call_fail(call, "there must be one, two or three arguments");

    const Value *next = call->count > 1 ? call->args[0] : value_int(call->arena, 0);
    const Value *limit = call->args[call->count > 1];
    const Value *step = call->count > 2
                            ? call->args[2]
                            : value_int(call->arena, number_compare(limit, next) < 0 ? -1 : 1);
    int direction = number_sign(step) < 0 ? -1 : 1;
    if (number_compare(limit, next) * direction < 0)
        return arg_fail(call, 2, "the step leads away from the limit");

    const Value **items = NULL;
    size_t count = 0;
    while (next && number_compare(limit, next) * direction > 0 && !number_equal(limit, next)) {
        if (number_sign(step) == 0)
            return arg_fail(call, 2, "the step must not be zero");
        if (count == MAX_RANGE_LENGTH)
            return call_fail(call, "a range may have at most %d numbers", MAX_RANGE_LENGTH);
        ARENA_APPEND(call->arena, items, count, next);
        next = number_add(call->arena, next, step);
    }
    return next ? call_sequence(call, items, count)
                : call_fail(call, "adding the step gives no number");
}

static const Type *reverse_type(Call *call)
{
    const Type *type = call->args[0]->type;
    if (!type_is_sequence(type))
        return arg_fail_type(call, 0, "a list, set or tuple");
    if (type->kind != TYPE_TUPLE)
        return type_collection(call->arena, TYPE_LIST, type->element);

    TypeMember *members = ARENA_ARRAY(call->arena, TypeMember, type->count);
    for (size_t i = 0; i < type->count; i++)
        members[i] = type->members[type->count - 1 - i];
    return type_tuple(call->arena, members, type->count);
}

static const Value *fn_reverse(Call *call)
{
    const Value *list = call->args[0];
    const Value **items = ARENA_ARRAY(call->arena, const Value *, list->length);
    for (size_t i = 0; i < list->length; i++)
        items[i] = list->items[list->length - 1 - i];
    return call_sequence(call, items, list->length);
}

/* Checks whichever bounds are known, and leaves the others at the ends of the list. */
static bool slice_bounds(Call *call, int64_t *start, int64_t *end)
{
    const Value *list = call->args[0];
    *start = 0;
    *end = list->type->kind == TYPE_TUPLE ? list->type->count
           : value_is_known(list)         ? list->length
                                          : INT64_MAX;
    if ((!value_is_known(call->args[2]) || arg_int(call, 2, 0, *end, end)) &&
        (!value_is_known(call->args[1]) || arg_int(call, 1, 0, *end, start)))
        return true;
    call->failure.hint = "The end cannot be past the list's length, nor the start past the end.";
    return false;
}

static const Type *slice_type(Call *call)
{
    const Type *type = call->args[0]->type;
    if (!type_is_indexed(type))
        return arg_fail_not_indexed(call, 0);
    int64_t start;
    int64_t end;
    if (!slice_bounds(call, &start, &end))
        return NULL;
    if (type->kind == TYPE_LIST)
        return type;
    if (!value_is_known(call->args[1]) || !value_is_known(call->args[2]))
        return &type_dynamic;

    TypeMember *members = ARENA_ARRAY(call->arena, TypeMember, (size_t)(end - start));
    for (int64_t i = start; i < end; i++)
        members[i - start] = type->members[i];
    return type_tuple(call->arena, members, (size_t)(end - start));
}

static const Value *fn_slice(Call *call)
{
    int64_t start;
    int64_t end;
    if (!slice_bounds(call, &start, &end))
        return NULL;
    const Value **items = copy_items(call, call->args[0], (size_t)start, (size_t)end);
    return call_sequence(call, items, (size_t)(end - start));
}

static int compare_strings(const void *a, const void *b)
{
    return str_compare(value_text(*(const Value *const *)a), value_text(*(const Value *const *)b));
}

static const Value *fn_sort(Call *call)
{
    const Value *list = call->args[0];
    if (!value_is_wholly_known(list))
        return value_unknown_within(call->arena, call->result, value_range(list), true);
    const Value **items = copy_items(call, list, 0, list->length);
    for (size_t i = 0; i < list->length; i++) {
        if (value_is_null(items[i]))
            return arg_fail(call, 0, "element %zu is null", i);
    }
    qsort(items, list->length, sizeof *items, compare_strings);
    return call_sequence(call, items, list->length);
}

const Function list_functions[] = {
    {
        .name = "chunklist",
        .params = {{"list", &type_dynamic_list, TAKES_MARKED_ITEMS},
                   {"size", &type_number, TAKES_MARKED_ITEMS}},
        .result = &type_dynamic_list,
        .summary = "Cuts a list into lists of at most size elements.",
        .example = {"chunklist([1, 2, 3], 2)", "tolist([ tolist([ 1, 2, ]), tolist([ 3, ]), ])"},
        .result_type = chunklist_type,
        .body = fn_chunklist,
    },
    {
        .name = "compact",
        .params = {{"list", &type_string_list}},
        .result = &type_string_list,
        .summary = "Drops nulls and empty strings.",
        .example = {"compact([\"a\", \"\", null])", "tolist([ \"a\", ])"},
        .body = fn_compact,
    },
    {
        .name = "concat",
        .rest = {"seqs", &type_dynamic, TAKES_MARKED_ITEMS},
        .result = &type_dynamic,
        .summary = "Puts lists one after another.",
        .example = {"concat([1], [2, 3])", "[ 1, 2, 3, ]"},
        .result_type = concat_type,
        .body = fn_concat,
    },
    {
        .name = "element",
        .params = {{"list", &type_dynamic, TAKES_MARKED_ITEMS}, {"index", &type_number}},
        .result = &type_dynamic,
        .nullable = true,
        .summary = "Picks an element, going round again past either end.",
        .example = {"element([\"a\", \"b\"], 3)", "\"b\""},
        .result_type = element_type,
        .body = fn_element,
    },
    {
        .name = "flatten",
        .params = {{"list", &type_dynamic, TAKES_MARKED_ITEMS}},
        .result = &type_dynamic,
        .summary = "Replaces nested lists and sets by their elements, at any depth.",
        .example = {"flatten([[1], [[2], 3]])", "[ 1, 2, 3, ]"},
        .body = fn_flatten,
    },
    {
        .name = "length",
        .params = {{"value", &type_dynamic, TAKES_UNKNOWN | TAKES_DYNAMIC | TAKES_MARKED_ITEMS}},
        .result = &type_number,
        .summary = "Counts the elements of a collection, or the characters of a string.",
        .example = {"length(\"été\")", "3"},
        .body = fn_length,
    },
    {
        .name = "range",
        .rest = {"params", &type_number},
        .result = &type_number_list,
        .summary = "Counts up to a limit and leaves it out: range(limit), range(start, limit) or "
                   "range(start, limit, step).",
        .example = {"range(1, 6, 2)", "tolist([ 1, 3, 5, ])"},
        .body = fn_range,
    },
    {
        .name = "reverse",
        .params = {{"list", &type_dynamic, TAKES_MARKED_ITEMS}},
        .result = &type_dynamic,
        .summary = "Reverses a list.",
        .example = {"reverse([1, 2])", "[ 2, 1, ]"},
        .result_type = reverse_type,
        .body = fn_reverse,
    },
    {
        .name = "slice",
        .params = {{"list", &type_dynamic, TAKES_MARKED_ITEMS},
                   {"start_index", &type_number},
                   {"end_index", &type_number}},
        .result = &type_dynamic,
        .summary = "Takes the elements from start_index up to, and without, end_index.",
        .example = {"slice([\"a\", \"b\", \"c\"], 1, 2)", "[ \"b\", ]"},
        .result_type = slice_type,
        .body = fn_slice,
    },
    {
        .name = "sort",
        .params = {{"list", &type_string_list, TAKES_UNKNOWN}},
        .result = &type_string_list,
        .summary = "Sorts strings by code point, so \"10\" comes before \"9\".",
        .example = {"sort([\"b\", \"a\"])", "tolist([ \"a\", \"b\", ])"},
        .body = fn_sort,
    },
    {0},
};
