/* A test report as events, in the shapes of `terraform test -json`. */
#include "views/diagnostics.h"
#include "views/json/show.h"
#include "views/json/stream.h"
#include "views/masking.h"
#include "views/test/internal.h"

static JsonWriter open_event(const TestEvent *event, const char *level, const char *type,
                             const char *message)
{
    JsonWriter json = json_stream_open(level, type, "%s", message);
    if (event->file)
        json_field(&json, "@testfile", str_of(event->file->name));
    if (event->run)
        json_field(&json, "@testrun", event->run->name);
    return json;
}

/* The event has one field of its own, an object that is named as its type is. */
static JsonWriter open_typed(const TestEvent *event, const char *level, const char *type,
                             const char *message)
{
    JsonWriter json = open_event(event, level, type, message);
    json_field_open(&json, type, '{');
    return json;
}

static void close_typed(JsonWriter *json)
{
    json_close(json, '}');
    json_stream_close(json);
}

static void write_abstract(Arena *arena, const TestSuite *suite)
{
    size_t runs = 0;
    for (size_t i = 0; i < suite->count; i++)
        runs += suite->files[i].run_count;
    Str message = str_printf(arena, "Found %zu file%s and %zu run block%s", suite->count,
                             suite->count == 1 ? "" : "s", runs, runs == 1 ? "" : "s");
    JsonWriter json = open_typed(&(TestEvent){0}, "info", "test_abstract", message.ptr);
    for (size_t j = 0; j < suite->count; j++) {
        const TestFile *file = &suite->files[j];
        json_field_open(&json, file->name, '[');
        for (size_t i = 0; i < file->run_count; i++)
            json_string(&json, file->runs[i].name);
        json_close(&json, ']');
    }
    close_typed(&json);
}

/* Of a run, or else of a file. `words` is NULL once it is complete. */
static void write_progress(Arena *arena, const TestEvent *event, const char *progress,
                           const char *words)
{
    const char *shown = words ? words : test_status_names[MIN(event->status, TEST_FAIL)];
    Str message = event->run ? str_printf(arena, "  \"%s\"... %s", event->run->name.ptr, shown)
                             : str_printf(arena, "%s... %s", event->file->name, shown);
    JsonWriter json = open_typed(event, "info", event->run ? "test_run" : "test_file", message.ptr);
    json_field(&json, "path", str_of(event->file->name));
    if (event->run)
        json_field(&json, "run", event->run->name);
    json_field(&json, "progress", str_of(progress));
    if (!words)
        json_field(&json, "status", str_of(test_status_names[event->status]));
    else if (event->run)
        json_field_int(&json, "elapsed", 0);
    close_typed(&json);
}

/* The member of `object` that says which parts of the one called `name` are sensitive. */
static const Json *marks_of(const Json *object, Str name)
{
    static const char *const pairs[][2] = {{"values", "sensitive_values"},
                                           {"before", "before_sensitive"},
                                           {"after", "after_sensitive"},
                                           {"value", "sensitive"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (str_is(name, pairs[i][0]))
            return json_get(object, pairs[i][1]);
    }
    return NULL;
}

/* `show -json` prints secrets, but these events go to a log. */
static void copy_without_secrets(Arena *arena, JsonWriter *out, const Json *json, const Json *marks)
{
    if (json->kind == JSON_NULL || (marks && marks->kind == JSON_TRUE)) {
        json_null(out);
    } else if (json->kind == JSON_STRING) {
        json_string(out, masked_text(arena, json->text));
    } else if (json->kind == JSON_NUMBER) {
        json_raw(out, json->text);
    } else if (json->kind == JSON_FALSE || json->kind == JSON_TRUE) {
        json_bool(out, json->kind == JSON_TRUE);
    } else {
        bool is_object = json->kind == JSON_OBJECT;
        json_open(out, is_object ? '{' : '[');
        for (size_t i = 0; i < json->count; i++) {
            const Json *item = json->items[i];
            const Json *own = marks && i < marks->count ? marks->items[i] : NULL;
            if (is_object) {
                json_key(out, item->key->text);
                own =
                    marks ? json_get(marks, item->key->text.ptr) : marks_of(json, item->key->text);
            }
            copy_without_secrets(arena, out, item, own);
        }
        json_close(out, is_object ? '}' : ']');
    }
}

static void write_outcome(Arena *arena, const TestEvent *event)
{
    static const char *const parts[] = {"output_changes", "resource_changes", "resource_drift",
                                        "root_module", "outputs"};
    g_autoptr(GString) text = g_string_new(NULL);
    if (event->plan)
        show_json_plan(&(JsonWriter){text}, arena, event->plan, event->config);
    else
        show_json_state(&(JsonWriter){text}, arena, event->state);
    const Json *whole = json_parse(arena, (Str){text->str, text->len}, &(JsonError){0});

    JsonWriter json =
        event->plan
            ? open_typed(event, "info", "test_plan", "-verbose flag enabled, printing plan")
            : open_typed(event, "info", "test_state", "-verbose flag enabled, printing state");
    json_field(&json, event->plan ? "plan_format_version" : "state_format_version",
               json_get_text(whole, "format_version"));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const Json *part = json_get(event->plan ? whole : json_get(whole, "values"), parts[i]);
        if (part) {
            json_key(&json, str_of(parts[i]));
            copy_without_secrets(arena, &json, part, NULL);
        }
    }
    close_typed(&json);
}

static void write_diagnostics(Arena *arena, const TestReport *report, const TestEvent *event)
{
    const GString *output = report->failed_output;
    if (output->len) {
        JsonWriter json = open_event(event, "info", "log", output->str);
        json_stream_close(&json);
    }
    for (size_t i = 0; event->diags && i < event->diags->count; i++) {
        const Diag *diag = event->diags->items[i];
        bool is_error = diag->severity == SEVERITY_ERROR;
        Str message = str_printf(arena, "%s: %.*s", is_error ? "Error" : "Warning",
                                 STR_ARG(masked_text(arena, str_of(diag->summary))));
        JsonWriter json = open_event(event, is_error ? "error" : "warn", "diagnostic", message.ptr);
        json_key(&json, STR("diagnostic"));
        diagnostic_json(&json, diag);
        const char *explanation = g_hash_table_lookup(report->explanations, diag);
        if (explanation)
            json_field(&json, "explanation", str_of(explanation));
        json_stream_close(&json);
    }
}

static void write_leftovers(Arena *arena, const TestReport *report, const TestEvent *event)
{
    Str message =
        str_printf(arena, "The clean-up has left objects. %s", test_leftover_advice(report, event));
    JsonWriter json = open_typed(event, "error", "test_cleanup", message.ptr);
    json_field(&json, "state", str_of(event->state_path));
    json_field_open(&json, "failed_resources", '[');
    for (size_t i = 0; i < event->state->object_count; i++) {
        const Address *address = &event->state->objects[i]->address;
        if (address->is_data)
            continue;
        json_open(&json, '{');
        json_field(&json, "instance", address_text(arena, address));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    close_typed(&json);
}

static void write_interrupt(const TestEvent *event)
{
    JsonWriter json = open_typed(event, "warn", "test_interrupt", "Interrupted. Cleaning up.");
    if (event->state_path)
        json_field(&json, "folder", str_of(event->state_path));
    close_typed(&json);
}

static void write_summary(const TestReport *report, TestStatus status)
{
    JsonWriter json =
        open_typed(&(TestEvent){0}, "info", "test_summary", test_summary(report, status));
    json_field(&json, "status", str_of(test_status_names[status]));
    json_field_int(&json, "passed", (int64_t)report->counts[TEST_PASS]);
    json_field_int(&json, "failed", (int64_t)report->counts[TEST_FAIL]);
    json_field_int(&json, "errored", (int64_t)report->counts[TEST_ERROR]);
    json_field_int(&json, "skipped", (int64_t)report->counts[TEST_SKIP]);
    close_typed(&json);
}

void test_event_json(const TestReport *report, const TestEvent *event)
{
    Arena *arena = arena_new();
    switch (event->kind) {
    case TEST_SUITE_STARTED:
        write_abstract(arena, event->suite);
        break;
    case TEST_FILE_STARTED:
    case TEST_RUN_STARTED:
        write_progress(arena, event, "starting", "in progress");
        break;
    case TEST_FILE_CLEANING:
    case TEST_RUN_CLEANING:
        write_progress(arena, event, "teardown", "tearing down");
        break;
    case TEST_RUN_ENDED:
    case TEST_FILE_ENDED:
        write_progress(arena, event, "complete", NULL);
        if (report->options.verbose && (event->plan || event->state))
            write_outcome(arena, event);
        write_diagnostics(arena, report, event);
        break;
    case TEST_RUN_CLEANED:
        if (event->state)
            write_leftovers(arena, report, event);
        write_diagnostics(arena, report, event);
        break;
    case TEST_INTERRUPTED:
        write_interrupt(event);
        break;
    case TEST_SUITE_ENDED:
        write_summary(report, event->status);
        break;
    case TEST_ASSERTION_FAILED:
        break;
    }
    arena_free(arena);
}
