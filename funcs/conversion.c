/* Conversions and marks, and the entries of the functions that look at expressions. */
#include "funcs/builtin.h"
#include "value/convert.h"

static const Value *fn_to(Call *call)
{
    const Value *value = call->args[0];
    const Value *result = arg_convert(call, 0, call->result);
    if (!result || value_is_known(value))
        return result;
    return value_add_marks(call->arena, call_unknown(call), value_marks(value));
}

static const Value *fn_sensitive(Call *call)
{
    return value_mark(call->arena, call->args[0]);
}

static const Value *fn_nonsensitive(Call *call)
{
    const Value *value = call->args[0];
    value = value_set_marks(call->arena, value, value_marks(value) & ~VALUE_SENSITIVE);
    if (call->host->saw_nonsensitive)
        call->host->saw_nonsensitive(call->host->context, value);
    return value;
}

static const Value *fn_issensitive(Call *call)
{
    const Value *value = call->args[0];
    if (value_marks(value) & VALUE_SENSITIVE)
        return value_bool(true);
    return value_is_known(value) ? value_bool(false) : call_unknown(call);
}

static const Value *fn_ephemeralasnull(Call *call)
{
    return value_without_ephemeral(call->arena, call->args[0]);
}

const Function conversion_functions[] = {
    {
        .name = "can",
        .params = {{"expression", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_bool,
        .summary = "Tells whether an expression can be evaluated without an error.",
        .example = {"can(tonumber(\"web\"))", "false"},
        .form = FORM_CAN,
    },
    {
        .name = "convert",
        .params = {{"value", &type_dynamic, TAKES_NULL | TAKES_DYNAMIC}, {"type", &type_dynamic}},
        .result = &type_dynamic,
        .summary = "Converts to a type, written as in a variable block.",
        .example = {"convert([1], list(string))", "tolist([ \"1\", ])"},
        .form = FORM_CONVERT,
    },
    {
        .name = "ephemeralasnull",
        .params = {{"value", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_dynamic,
        .summary = "Gives value with null in place of its ephemeral parts.",
        .example = {"ephemeralasnull(\"web\")", "\"web\""},
        .body = fn_ephemeralasnull,
    },
    {
        .name = "issensitive",
        .params = {{"value", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_bool,
        .nullable = true,
        .summary = "Tells whether the value itself is sensitive, whatever it holds.",
        .example = {"issensitive(sensitive(\"x\"))", "true"},
        .body = fn_issensitive,
    },
    {
        .name = "nonsensitive",
        .params = {{"value", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_dynamic,
        .summary = "Lets a sensitive value be shown. Sensitive values inside it stay so.",
        .example = {"nonsensitive(sensitive(\"x\"))", "\"x\""},
        .body = fn_nonsensitive,
    },
    {
        .name = "sensitive",
        .params = {{"value", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_dynamic,
        .summary = "Hides a value, and whatever is made from it, from all output.",
        .example = {"sensitive(\"x\")", "(sensitive value)"},
        .body = fn_sensitive,
    },
    {
        .name = "tobool",
        .params = {{"v", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_bool,
        .nullable = true,
        .summary = "Converts \"true\" or \"false\" to a bool.",
        .example = {"tobool(\"true\")", "true"},
        .body = fn_to,
    },
    {
        .name = "tolist",
        .params = {{"v", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_dynamic_list,
        .nullable = true,
        .summary = "Converts to a list, whose elements have one type.",
        .example = {"tolist([1, \"a\"])", "tolist([ \"1\", \"a\", ])"},
        .body = fn_to,
    },
    {
        .name = "tomap",
        .params = {{"v", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_dynamic_map,
        .nullable = true,
        .summary = "Converts to a map, whose values have one type.",
        .example = {"tomap({ a = 1, b = \"x\" })", "tomap({ \"a\" = \"1\" \"b\" = \"x\" })"},
        .body = fn_to,
    },
    {
        .name = "tonumber",
        .params = {{"v", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_number,
        .nullable = true,
        .summary = "Converts a decimal string to a number.",
        .example = {"tonumber(\"1e3\")", "1000"},
        .body = fn_to,
    },
    {
        .name = "toset",
        .params = {{"v", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_dynamic_set,
        .nullable = true,
        .summary = "Converts to a set, dropping order and repeats.",
        .example = {"toset([\"b\", \"a\", \"b\"])", "toset([ \"a\", \"b\", ])"},
        .body = fn_to,
    },
    {
        .name = "tostring",
        .params = {{"v", &type_dynamic, TAKES_ANYTHING}},
        .result = &type_string,
        .nullable = true,
        .summary = "Converts a number or a bool to a string.",
        .example = {"tostring(1.50)", "\"1.5\""},
        .body = fn_to,
    },
    {
        .name = "try",
        .rest = {"expressions", &type_dynamic, TAKES_ANYTHING},
        .result = &type_dynamic,
        .summary = "Gives the first expression that can be evaluated without an error.",
        .example = {"try({ a = 1 }.b, 0)", "0"},
        .form = FORM_TRY,
    },
    {
        .name = "type",
        .params = {{"value", &type_dynamic, TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC}},
        .result = &type_dynamic,
        .summary = "Shows the type of a value. It exists only in the console.",
        .example = {"type(toset([1]))", "set(number)"},
        .form = FORM_TYPE,
    },
    {0},
};
