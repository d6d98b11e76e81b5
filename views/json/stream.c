#include "views/json/stream.h"

#include "value/json.h"
#include "views/diagnostics.h"
#include "views/json/show.h"
#include "views/masking.h"
#include "views/terminal.h"
#include "views/text/plan.h"

#include <stdarg.h>

JsonWriter json_stream_open(const char *level, const char *type, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");

    JsonWriter json = {g_string_new(NULL)};
    json_open(&json, '{');
    json_field(&json, "@level", str_of(level));
    json_field(&json, "@message", str_of(message));
    json_field(&json, "@module", STR("hclrun.ui"));
    json_field(&json, "@timestamp", str_of(timestamp));
    json_field(&json, "type", str_of(type));
    return json;
}

void json_stream_close(JsonWriter *json)
{
    json_close(json, '}');
    g_string_append_c(json->out, '\n');
    terminal_write(stdout, json->out);
    g_string_free(json->out, TRUE);
}

void json_stream_resource(JsonWriter *json, const char *name, const Address *address)
{
    Arena *arena = arena_new();
    Address local = *address;
    local.depth = 0;
    json_field_open(json, name, '{');
    json_field(json, "addr", address_text(arena, address));
    json_field(json, "module", address_module(arena, address));
    json_field(json, "resource", address_text(arena, &local));
    Str rest = address->type, provider = rest;
    str_next(&rest, '_', &provider);
    json_field(json, "implied_provider", provider);
    json_field(json, "resource_type", address->type);
    json_field(json, "resource_name", address->name);
    json_key(json, STR("resource_key"));
    if (address->key.kind == KEY_NAME)
        json_string(json, address->key.name);
    else if (address->key.kind == KEY_INDEX)
        json_int(json, address->key.index);
    else
        json_null(json);
    json_close(json, '}');
    arena_free(arena);
}

const char *json_stream_action(Action action)
{
    static const char *const names[] = {
        [ACTION_NONE] = "noop",
        [ACTION_CREATE] = "create",
        [ACTION_READ] = "read",
        [ACTION_UPDATE] = "update",
        [ACTION_DELETE] = "delete",
        [ACTION_DELETE_THEN_CREATE] = "replace",
        [ACTION_CREATE_THEN_DELETE] = "replace",
        [ACTION_FORGET] = "remove",
    };
    return names[action];
}

void json_stream_version(void)
{
    JsonWriter json = json_stream_open("info", "version", "hclrun %s", PACKAGE_VERSION);
    json_field(&json, "hclrun", STR(PACKAGE_VERSION));
    json_field(&json, "ui", STR("1.2"));
    json_stream_close(&json);
}

/* The stream has shorter names than show -json for the reasons to replace. */
static const char *reason_name(Reason reason)
{
    static const char *const own[] = {
        [REASON_TAINTED] = "tainted",
        [REASON_REQUESTED] = "requested",
        [REASON_TRIGGERED] = "replace_triggered_by",
        [REASON_CANNOT_UPDATE] = "cannot_update",
    };
    return reason < G_N_ELEMENTS(own) ? own[reason] : show_json_reason(reason);
}

static void log_drift(const Change *change, const char *action)
{
    JsonWriter json = json_stream_open("info", "resource_drift", "%.*s: Drift detected (%s)",
                                       STR_ARG(change->text), action);
    json_field_open(&json, "change", '{');
    json_stream_resource(&json, "resource", &change->address);
    json_field(&json, "action", str_of(action));
    json_close(&json, '}');
    json_stream_close(&json);
}

static void log_change(const Change *change)
{
    const char *action = change->action != ACTION_NONE ? json_stream_action(change->action)
                         : change->moved_from          ? "move"
                                                       : "import";
    JsonWriter json = json_stream_open("info", "planned_change", "%.*s: Plan to %s",
                                       STR_ARG(change->text), action);
    json_field_open(&json, "change", '{');
    json_stream_resource(&json, "resource", &change->address);
    if (change->moved_from)
        json_stream_resource(&json, "previous_resource", change->moved_from);
    json_field(&json, "action", str_of(action));
    if (reason_name(change->reason))
        json_field(&json, "reason", str_of(reason_name(change->reason)));
    json_close(&json, '}');
    json_stream_close(&json);
}

void json_stream_changes(const Plan *plan)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (change->reason == REASON_VANISHED || change->drifted_from)
            log_drift(change, change_found(plan, change) ? "update" : "delete");
    }
    for (size_t i = 0; i < plan->change_count && !plan->refresh_only; i++) {
        if (change_does_something(&plan->changes[i]))
            log_change(&plan->changes[i]);
    }
}

static void log_output_changes(const Plan *plan)
{
    JsonWriter json = json_stream_open("info", "outputs", "Outputs: %zu", plan->output_count);
    json_field_open(&json, "outputs", '{');
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *output = &plan->outputs[i];
        json_key(&json, output->name);
        json_open(&json, '{');
        json_field_bool(&json, "sensitive", output_change_is_sensitive(output));
        json_field(&json, "action", str_of(json_stream_action(output->action)));
        json_close(&json, '}');
    }
    json_close(&json, '}');
    json_stream_close(&json);
}

void json_stream_plan(const Plan *plan)
{
    json_stream_changes(plan);
    Arena *arena = arena_new();
    Tally tally = plan_tally(plan);
    json_stream_summary("plan", tally,
                        str_printf(arena, "Plan: %s", plan_summary(arena, tally)).ptr);
    arena_free(arena);
    if (plan->output_count)
        log_output_changes(plan);
}

void json_stream_summary(const char *operation, Tally tally, const char *message)
{
    JsonWriter json = json_stream_open("info", "change_summary", "%s", message);
    json_field_open(&json, "changes", '{');
    json_field_int(&json, "add", (int64_t)tally.add);
    json_field_int(&json, "change", (int64_t)tally.change);
    json_field_int(&json, "import", (int64_t)tally.import);
    json_field_int(&json, "remove", (int64_t)tally.destroy);
    json_field(&json, "operation", str_of(operation));
    json_close(&json, '}');
    json_stream_close(&json);
}

/* An object's type holds its keys. */
static bool type_names_secret(const Type *type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    type_to_json(&(JsonWriter){.out = text}, type);
    return text_has_secret((Str){text->str, text->len});
}

void json_stream_outputs(const Value *outputs)
{
    JsonWriter json = json_stream_open("info", "outputs", "Outputs: %u", outputs->length);
    Arena *scratch = arena_new();
    json_field_open(&json, "outputs", '{');
    for (uint32_t i = 0; i < outputs->length; i++) {
        const Value *value = masked_value_marks(scratch, outputs->items[i]);
        json_key(&json, outputs->keys[i]);
        json_open(&json, '{');
        json_field_bool(&json, "sensitive", value_has_sensitive(value));
        json_key(&json, STR("type"));
        type_to_json(&json, type_names_secret(value->type) ? &type_dynamic : value->type);
        if (!value_has_sensitive(value)) {
            json_key(&json, STR("value"));
            value_to_json(&json, value);
        }
        json_close(&json, '}');
    }
    json_close(&json, '}');
    json_stream_close(&json);
    arena_free(scratch);
}

bool json_stream_diagnostics(Diags *diags)
{
    for (size_t i = 0; i < diags->count; i++) {
        const Diag *diag = diags->items[i];
        bool is_error = diag->severity == SEVERITY_ERROR;
        Str summary = masked_text(diags->arena, str_of(diag->summary));
        JsonWriter json = json_stream_open(is_error ? "error" : "warn", "diagnostic", "%s: %s",
                                           is_error ? "Error" : "Warning", summary.ptr);
        json_key(&json, STR("diagnostic"));
        diagnostic_json(&json, diag);
        json_stream_close(&json);
    }
    bool clean = diags->error_count == 0;
    diags_clear(diags);
    return clean;
}
