/* The external data source: a program that is asked in JSON and answers in JSON. */
#include "providers/builtin/types.h"

#include "base/json.h"
#include "base/unicode.h"
#include "comm/local/process.h"

/* The end of what a failed program said is where the cause is. */
enum {
    SHOWN_ERROR_BYTES = 4096
};

/* As in Terraform, null and empty words are dropped. */
static const char *const *program_words(ResourceCall *call)
{
    const Value *program = arguments_get(&call->arguments, "program");
    const char **words = ARENA_ARRAY(call->arena, const char *, program->length + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < program->length; i++) {
        const Value *word = program->items[i];
        if (value_is_null(word) || word->length == 0)
            continue;
        if (str_has_nul(value_text(word))) {
            diag_detail(arguments_error(&call->arguments, "program", call->diags),
                        "A program's arguments cannot hold a NUL character.");
            return NULL;
        }
        words[count++] = str_copy(call->arena, value_text(word)).ptr;
    }
    if (count)
        return words;
    diag_detail(arguments_error(&call->arguments, "program", call->diags),
                "It must name a program to run.");
    return NULL;
}

static Str query_json(ResourceCall *call)
{
    const Value *query = arguments_get(&call->arguments, "query");
    JsonWriter json = {.out = g_string_new(NULL)};
    json_open(&json, '{');
    for (uint32_t i = 0; value_is_present(query) && i < query->length; i++) {
        if (!value_is_null(query->items[i])) {
            json_key(&json, query->keys[i]);
            json_string(&json, value_text(query->items[i]));
        }
    }
    json_close(&json, '}');
    return str_take(call->arena, json.out);
}

static Diag *report(ResourceCall *call, const char *summary)
{
    Diag *diag =
        diag_error(call->diags, arguments_span(&call->arguments, "program"), "%s", summary);
    diag_value(diag, "program is %s", arguments_shown(call->arena, &call->arguments, "program"));
    return diag;
}

/* Text that comes from a program which was handed a secret may repeat it. */
static const char *quotable(ResourceCall *call, Str text)
{
    if (value_has_sensitive(call->arguments.value))
        return "(withheld, since an argument is sensitive)";
    text = str_trim(str_from(text, text.len - MIN(text.len, SHOWN_ERROR_BYTES)));
    return text.len ? str_copy(call->arena, unicode_repair(call->arena, text)).ptr : "(nothing)";
}

static const Value *read_answer(ResourceCall *call, Str text)
{
    const char *summary = "The program's answer is not a JSON object of strings";
    JsonError error;
    const Json *answer = json_parse(call->arena, text, &error);
    if (!answer) {
        diag_detail(report(call, summary), "At byte %u of its output: %s.", error.offset,
                    error.message);
        return NULL;
    }
    if (answer->kind != JSON_OBJECT && answer->kind != JSON_NULL) {
        report(call, summary);
        return NULL;
    }

    Entry *entries = ARENA_ARRAY(call->arena, Entry, answer->count);
    for (size_t i = 0; i < answer->count; i++) {
        const Json *item = answer->items[i];
        if (item->kind != JSON_STRING && item->kind != JSON_NULL) {
            Diag *diag = report(call, summary);
            diag_detail(diag, "This member is not a string: %s", quotable(call, item->key->text));
            diag_hint(diag, "Send it as a string that holds JSON, and use jsondecode() on that.");
            return NULL;
        }
        Str content = item->kind == JSON_STRING ? item->text : STR("");
        entries[i] =
            (Entry){unicode_nfc(call->arena, item->key->text), value_string(call->arena, content)};
    }
    attribute_set(call, "result", value_map(call->arena, &type_string, entries, answer->count));
    return attribute_set_text(call, "id", STR("-"));
}

static const Value *read_external(ResourceCall *call)
{
    const char *const *words = program_words(call);
    const char *folder = arguments_path(call->arena, &call->arguments, "working_dir", call->diags);
    if (!words || !folder)
        return NULL;

    Process process = {
        .argv = words,
        .working_dir = *folder ? folder : NULL,
        .input = query_json(call),
        .cancel_fd = call->cancel_fd >= 0 ? &call->cancel_fd : NULL,
    };
    ProcessResult result;
    CommError error = {0};
    if (!process_capture(call->arena, &process, &result, &error)) {
        diag_detail(report(call, "The program did not run to its end"), "The cause: %s",
                    quotable(call, str_of(error.text)));
        comm_error_clear(&error);
        return NULL;
    }
    if (result.exit_code == 0)
        return read_answer(call, result.out);
    diag_detail(report(call, "The program failed"), "It exited with status %d, and said: %s",
                result.exit_code, quotable(call, result.err));
    return NULL;
}

static const Field external_fields[] = {
    {"program", &type_string_list, FIELD_REQUIRED, "The program and its arguments; no shell."},
    {"query", &type_string_map, FIELD_OPTIONAL, "Sent to its standard input as a JSON object."},
    {"working_dir", &type_string, FIELD_OPTIONAL, "The folder to run it in."},
    {"result", &type_string_map, FIELD_COMPUTED, "The JSON object of strings that it printed."},
    {"id", &type_string, FIELD_COMPUTED, "Always \"-\"."},
    {0},
};

static const BuiltinActions external_actions = {
    .is_slow = true,
    .create = read_external,
};

const ResourceType data_external = {
    .schema = {"external", "Runs a program on this machine, in every plan, and reads its answer.",
               external_fields},
    .source = HASHICORP_SOURCE("external"),
    .derived_results = NAME_LIST("result"),
    .derived_from = NAME_LIST("program", "query"),
    .provider = &builtin_provider,
    .implementation = &external_actions,
};
