/* Maps and objects. */
#include "funcs/builtin.h"
#include "value/convert.h"

/* A list for a map, and a tuple for an object. With no `element`, they have its values' types. */
static const Type *sequence_type_for(Call *call, const Type *element)
{
    const Type *type = call->args[0]->type;
    if (!type_is_mapping(type))
        return arg_fail_type(call, 0, "a map or an object");
    if (type->kind == TYPE_MAP)
        return type_collection(call->arena, TYPE_LIST, element ? element : type->element);

    TypeMember *members = ARENA_ARRAY(call->arena, TypeMember, type->count);
    for (size_t i = 0; i < type->count; i++)
        members[i].type = element ? element : type->members[i].type;
    return type_tuple(call->arena, members, type->count);
}

static const Type *keys_type(Call *call)
{
    return sequence_type_for(call, &type_string);
}

static const Value *fn_keys(Call *call)
{
    const Value *map = call->args[0];
    bool is_object = map->type->kind == TYPE_OBJECT;
    if (!is_object && !value_is_known(map))
        return call_unknown(call);

    size_t count = is_object ? map->type->count : map->length;
    const Value **items = ARENA_ARRAY(call->arena, const Value *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = value_string(call->arena, is_object ? map->type->members[i].name : map->keys[i]);
    return call_sequence(call, items, count);
}

static const Type *values_type(Call *call)
{
    return sequence_type_for(call, NULL);
}

static const Value *fn_values(Call *call)
{
    const Value *map = call->args[0];
    const Value **items = ARENA_ARRAY(call->arena, const Value *, map->length);
    for (size_t i = 0; i < map->length; i++)
        items[i] = map->items[i];
    return call_sequence(call, items, map->length);
}

static void *fail_no_key(Call *call)
{
    arg_fail(call, 1, "there is no key %s", call_quote(call, arg_string(call, 1)));
    call->failure.hint = "A third argument gives the result for a key that is missing.";
    return NULL;
}

static const Type *lookup_type(Call *call)
{
    const Type *type = call->args[0]->type;
    if (call->count > 3)
        return arg_fail(call, 3, "there may be only one default");
    if (!type_is_mapping(type))
        return arg_fail_type(call, 0, "a map or an object");
    if (type->kind == TYPE_MAP)
        return call->count < 3 || arg_convert(call, 2, type->element) ? type->element : NULL;
    if (!value_is_known(call->args[1]))
        return &type_dynamic;

    const TypeMember *member = type_member(type, arg_string(call, 1));
    if (member)
        return member->type;
    return call->count == 3 ? call->args[2]->type : fail_no_key(call);
}

static const Value *fn_lookup(Call *call)
{
    if (!value_is_known(call->args[0]) || !value_is_known(call->args[1]))
        return call_unknown(call);
    const Value *item = value_get(call->args[0], arg_string(call, 1));
    if (item)
        return item;
    return call->count == 3 ? arg_convert(call, 2, call->result) : fail_no_key(call);
}

/* An unknown object gives unknown attributes, so that the result has the right type. */
static const Value *merge_entries(Call *call, const Type *map_type)
{
    uint64_t total = 0;
    for (size_t i = 0; i < call->count; i++)
        total += MAX(call->args[i]->length, call->args[i]->type->count);
    if (!call_within(call, limit_parts(total)))
        return NULL;

    Entry *entries = ARENA_ARRAY(call->arena, Entry, total);
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        const Value *map = call->args[i];
        for (size_t j = 0; value_is_present(map) && j < map->length; j++)
            entries[count++] = (Entry){map->keys[j], map->items[j]};
        for (size_t j = 0; !value_is_known(map) && j < map->type->count; j++) {
            const TypeMember *member = &map->type->members[j];
            entries[count++] = (Entry){member->name, value_unknown(call->arena, member->type)};
        }
    }
    return map_type ? value_map(call->arena, map_type->element, entries, count)
                    : value_object(call->arena, entries, count);
}

/* Maps of one type give that type, and any other mixture an object. */
static const Type *merge_type(Call *call)
{
    bool alike = call->count > 0;
    bool known = true;
    bool keys_known = true;
    for (size_t i = 0; i < call->count; i++) {
        const Value *arg = call->args[i];
        if (arg->type->kind == TYPE_DYNAMIC)
            return &type_dynamic;
        if (!type_is_mapping(arg->type))
            return arg_fail_type(call, i, "a map or an object");
        alike = alike && arg->type->kind == TYPE_MAP && type_equal(arg->type, call->args[0]->type);
        known &= value_is_known(arg);
        keys_known &= value_is_known(arg) || arg->type->kind == TYPE_OBJECT;
    }
    if (alike)
        return call->args[0]->type;
    if (known || !keys_known)
        return &type_dynamic;
    const Value *merged = merge_entries(call, NULL);
    return merged ? merged->type : NULL;
}

static const Value *fn_merge(Call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const Value *arg = call->args[i];
        /* merge_type stops at a bare null, and so does Terraform, which lets [] through. */
        if (!value_is_null(arg) && !type_is_mapping(arg->type) &&
            (type_is_primitive(arg->type) || arg->length))
            return arg_fail_type(call, i, "a map or an object");
        call->marks |= value_is_null(arg) ? 0 : value_marks(arg);
    }
    return merge_entries(call, call->result->kind == TYPE_MAP ? call->result : NULL);
}

typedef struct {
    const Value **keys;
    size_t count;
} KeyList;

static const Value *fn_transpose(Call *call)
{
    const Value *map = call->args[0];
    if (!value_is_wholly_known(map))
        return call_unknown(call);

    /* The keys of `map` come in order, so each new list is born sorted. */
    GHashTable *lists = str_table_new(call->arena);
    for (size_t i = 0; i < map->length; i++) {
        const Value *key = value_string(call->arena, map->keys[i]);
        const Value *names = map->items[i];
        if (value_is_null(names))
            return arg_fail(call, 0, "the list for %s is null", call_quote(call, map->keys[i]));
        for (size_t j = 0; j < names->length; j++) {
            if (value_is_null(names->items[j]))
                return arg_fail(call, 0, "the list for %s holds a null",
                                call_quote(call, map->keys[i]));
            Str name = value_text(names->items[j]);
            KeyList *list = g_hash_table_lookup(lists, &name);
            if (!list) {
                list = ARENA_NEW(call->arena, KeyList);
                g_hash_table_insert(lists, arena_copy(call->arena, &name, sizeof name), list);
            }
            ARENA_APPEND(call->arena, list->keys, list->count, key);
        }
    }

    Entry *entries = ARENA_ARRAY(call->arena, Entry, g_hash_table_size(lists));
    size_t count = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, lists);
    for (void *name, *item; g_hash_table_iter_next(&each, &name, &item);) {
        KeyList *list = item;
        entries[count++] =
            (Entry){*(Str *)name, value_list(call->arena, &type_string, list->keys, list->count)};
    }
    return value_map(call->arena, &type_string_list, entries, count);
}

/* The entries for keys that are wholly known, and values whose number is known. */
static Entry *zip(Call *call)
{
    const Value *keys = call->args[0];
    const Value *values = call->args[1];
    bool known = value_is_known(values);
    size_t count = known ? values->length : values->type->count;
    if (keys->length != count)
        return call_fail(call, "there must be as many keys as values, not %u and %zu", keys->length,
                         count);

    Entry *entries = ARENA_ARRAY(call->arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        if (value_is_null(keys->items[i]))
            return arg_fail(call, 0, "element %zu is null", i);
        entries[i].key = value_text(keys->items[i]);
        entries[i].value =
            known ? values->items[i] : value_unknown(call->arena, values->type->members[i].type);
    }
    return entries;
}

static const Type *zipmap_type(Call *call)
{
    const Value *values = call->args[1];
    if (!type_is_indexed(values->type))
        return arg_fail_not_indexed(call, 1);
    if (values->type->kind == TYPE_LIST)
        return type_collection(call->arena, TYPE_MAP, values->type->element);
    if (value_is_known(values) || !value_is_wholly_known(call->args[0]))
        return &type_dynamic;
    Entry *entries = zip(call);
    return entries ? value_object(call->arena, entries, values->type->count)->type : NULL;
}

static const Value *fn_zipmap(Call *call)
{
    const Value *keys = call->args[0];
    if (!value_is_wholly_known(keys))
        return call_unknown(call);
    Entry *entries = zip(call);
    if (!entries)
        return NULL;

    call->marks |= value_marks_deep(keys);
    if (call->result->kind == TYPE_MAP)
        return value_map(call->arena, call->result->element, entries, keys->length);
    return value_object(call->arena, entries, keys->length);
}

static const Type string_list_map = {.kind = TYPE_MAP, .element = &type_string_list};

const Function map_functions[] = {
    {
        .name = "keys",
        .params = {{"inputMap", &type_dynamic, TAKES_UNKNOWN | TAKES_MARKED_ITEMS}},
        .result = &type_dynamic,
        .summary = "Lists the keys in sorted order.",
        .example = {"keys({ b = 1, a = 2 })", "[ \"a\", \"b\", ]"},
        .result_type = keys_type,
        .body = fn_keys,
    },
    {
        .name = "lookup",
        .params = {{"inputMap", &type_dynamic, TAKES_UNKNOWN | TAKES_MARKED_ITEMS},
                   {"key", &type_string, TAKES_UNKNOWN | TAKES_MARKED_ITEMS}},
        .rest = {"default", &type_dynamic, TAKES_ANYTHING},
        .result = &type_dynamic,
        .nullable = true,
        .summary = "Gives the value for key, or the default if there is no such key.",
        .example = {"lookup({ a = 1 }, \"b\", 0)", "0"},
        .result_type = lookup_type,
        .body = fn_lookup,
    },
    {
        .name = "merge",
        .rest = {"maps", &type_dynamic, TAKES_NULL | TAKES_DYNAMIC | TAKES_MARKED},
        .result = &type_dynamic,
        .summary = "Combines maps, one level deep. A later key replaces an earlier one.",
        .example = {"merge({ a = 1, b = 2 }, { b = 3 })", "{ \"a\" = 1 \"b\" = 3 }"},
        .result_type = merge_type,
        .body = fn_merge,
    },
    {
        .name = "transpose",
        .params = {{"values", &string_list_map}},
        .result = &string_list_map,
        .summary =
            "Turns a map of lists inside out, so that each string lists the keys that held it.",
        .example = {"transpose({ web = [\"ada\"] })", "tomap({ \"ada\" = tolist([ \"web\", ]) })"},
        .body = fn_transpose,
    },
    {
        .name = "values",
        .params = {{"mapping", &type_dynamic, TAKES_MARKED_ITEMS}},
        .result = &type_dynamic,
        .summary = "Lists the values in the order of their keys.",
        .example = {"values({ b = 1, a = 2 })", "[ 2, 1, ]"},
        .result_type = values_type,
        .body = fn_values,
    },
    {
        .name = "zipmap",
        .params = {{"keys", &type_string_list, TAKES_MARKED_ITEMS},
                   {"values", &type_dynamic, TAKES_MARKED_ITEMS}},
        .result = &type_dynamic,
        .summary = "Pairs each key with the value at the same index.",
        .example = {"zipmap([\"a\", \"b\"], [1, 2])", "{ \"a\" = 1 \"b\" = 2 }"},
        .result_type = zipmap_type,
        .body = fn_zipmap,
    },
    {0},
};
