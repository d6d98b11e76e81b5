/* JSON, and the entries for YAML and CSV. */
#include "funcs/builtin.h"
#include "funcs/scan.h"
#include "value/json.h"
#include "value/number.h"

/* Only leaves are left to value_to_json, so that the text cannot grow far past its limit. */
static bool write_json(Call *call, size_t index, JsonWriter *json, const Value *value)
{
    if (value_is_null(value) || type_is_primitive(value->type)) {
        if (!value_is_null(value) && value->type->kind == TYPE_NUMBER &&
            number_is_infinite(value)) {
            arg_fail(call, index, "holds an infinity, which JSON cannot");
            return false;
        }
        value_to_json(json, value);
        return call_within(call, limit_string(json->out->len));
    }
    bool is_map = type_is_mapping(value->type);
    json_open(json, is_map ? '{' : '[');
    for (size_t i = 0; i < value->length; i++) {
        if (is_map)
            json_key(json, value->keys[i]);
        if (!write_json(call, index, json, value->items[i]))
            return false;
    }
    json_close(json, is_map ? '}' : ']');
    return true;
}

const Value *call_json(Call *call, size_t index, const Value *value)
{
    JsonWriter json = {g_string_new(NULL)};
    return call_string(call, json.out, write_json(call, index, &json, value));
}

void *fail_to_decode(Call *call, const char *format, size_t line, const char *why)
{
    arg_fail(call, 0, "cannot be read as %s: on line %zu, %s", format, line, why);
    if (str_has_nul(arg_string(call, 0)))
        call->failure.hint = "It holds NUL characters, as UTF-16 does. Save it as UTF-8.";
    return NULL;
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
    return value_is_wholly_known(value) ? call_json(call, 0, value) : unknown_json(call, value);
}

static void *fail_json(Call *call, const char *why, size_t offset)
{
    return fail_to_decode(call, "JSON", line_number(arg_string(call, 0), offset), why);
}

/* Of two members with one name the last wins, but Terraform wants them to have one type. */
static bool check_repeats(Call *call, const Json *json, const Value *value)
{
    GHashTable *later = json->count > value->length ? str_table_new(call->arena) : NULL;
    for (size_t i = json->count; i-- > 0;) {
        const Json *item = json->items[i];
        bool named = json->kind == JSON_OBJECT;
        Str name = named ? unicode_nfc(call->arena, item->key->text) : STR("");
        const Value *own = named ? value_get(value, name) : value->items[i];
        if (later && !g_hash_table_add(later, arena_copy(call->arena, &name, sizeof name))) {
            const Type *kept = own->type;
            if (!(own = value_from_json(call->arena, item)) || !type_equal(own->type, kept)) {
                fail_json(call, "a name is repeated with a value of another type",
                          item->key->start);
                return false;
            }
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
