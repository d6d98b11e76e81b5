/* JSON, and the entries for YAML and CSV. */
#include "funcs/builtin.h"
#include "funcs/scan.h"
#include "value/json.h"
#include "value/number.h"

bool holds_infinity(const Value *value)
{
    if (!value_is_present(value))
        return false;
    if (type_is_primitive(value->type))
        return value->type->kind == TYPE_NUMBER && number_is_infinite(value);
    for (size_t i = 0; i < value->length; i++)
        if (holds_infinity(value->items[i]))
            return true;
    return false;
}

static const Value *unknown_json(Call *call, const Value *value)
{
    const Type *type = value->type;
    const char *prefix = !value_is_never_null(value) ? ""
                         : type_is_sequence(type)    ? "["
                         : type_is_mapping(type)     ? "{"
                         : type->kind == TYPE_STRING ? "\""
                                                     : "";
    return value_unknown_string(call->arena, str_of(prefix));
}

static const Value *fn_jsonencode(Call *call)
{
    const Value *value = call->args[0];
    if (!value_is_wholly_known(value))
        return unknown_json(call, value);
    if (holds_infinity(value))
        return arg_fail(call, 0, "holds an infinity, which JSON cannot");
    if (!call_within(call, limit_string(value->bytes)))
        return NULL;

    JsonWriter json = {g_string_new(NULL)};
    value_to_json(&json, value);
    return call_string(call, json.out, true);
}

static void *fail_json(Call *call, const char *why, size_t offset)
{
    return arg_fail(call, 0, "is not JSON: on line %zu, %s",
                    line_number(arg_string(call, 0), offset), why);
}

/* Of two members with one name the last wins, but Terraform wants them to have one type. */
static bool check_repeats(Call *call, const Json *json, const Value *value)
{
    bool repeats = json->count != value->length;
    for (size_t i = 0; i < json->count; i++) {
        const Json *item = json->items[i];
        const Value *kept = value->items[MIN(i, value->length - 1)];
        if (item->key)
            kept = value_get(value, unicode_nfc(call->arena, item->key->text));
        const Value *own = repeats ? value_from_json(call->arena, item) : kept;
        if (!own || !type_equal(own->type, kept->type)) {
            fail_json(call, "a name is repeated with a value of another type", item->key->start);
            return false;
        }
        if (!check_repeats(call, item, own))
            return false;
    }
    return true;
}

static const Value *fn_jsondecode(Call *call)
{
    JsonError error;
    const Json *json = json_parse_file(call->arena, arg_string(call, 0), &error);
    if (!json)
        return fail_json(call, error.message, error.offset);
    const Value *value = value_from_json(call->arena, json);
    if (!value)
        return call_fail_limit(call, "%s", limit_number);
    return call_within(call, limit_value(value)) && check_repeats(call, json, value) ? value : NULL;
}

const Function data_functions[] = {
    {
        .name = "csvdecode",
        .params = {{"str", &type_string}},
        .result = &type_dynamic,
        .summary = "Reads CSV with a header line as a list of objects of strings.",
        .example = {"csvdecode(\"name,port\\nweb,80\")",
                    "tolist([ { \"name\" = \"web\" \"port\" = \"80\" }, ])"},
        .body = fn_csvdecode,
    },
    {
        .name = "jsondecode",
        .params = {{"str", &type_string}},
        .result = &type_dynamic,
        .summary = "Reads JSON.",
        .example = {"jsondecode(\"{\\\"ports\\\": [80]}\")", "{ \"ports\" = [ 80, ] }"},
        .body = fn_jsondecode,
    },
    {
        .name = "jsonencode",
        .params = {{"val", &type_dynamic, TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC}},
        .result = &type_string,
        .summary = "Writes JSON on one line, with sorted keys.",
        .example = {"jsonencode({ ports = [80] })", "\"{\\\"ports\\\":[80]}\""},
        .body = fn_jsonencode,
    },
    {
        .name = "yamldecode",
        .params = {{"src", &type_string}},
        .result = &type_dynamic,
        .summary = "Reads one YAML document. Unquoted yes, no, on, off, y and n are bools.",
        .example = {"yamldecode(\"ports: [80]\")", "{ \"ports\" = [ 80, ] }"},
        .body = fn_yamldecode,
    },
    {
        .name = "yamlencode",
        .params = {{"value", &type_dynamic, TAKES_NULL | TAKES_DYNAMIC}},
        .result = &type_string,
        .nullable = true,
        .summary = "Writes YAML in block style, with sorted keys and quoted strings.",
        .example = {"chomp(yamlencode({ port = 80 }))", "\"\\\"port\\\": 80\""},
        .body = fn_yamlencode,
    },
    {0},
};
