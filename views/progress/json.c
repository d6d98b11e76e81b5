/* apply -json. The events that Terraform has keep its names and fields; see docs/steps.md. */
#include "views/progress/internal.h"

#include "views/json/stream.h"
#include "views/masking.h"

static void open_hook(JsonWriter *json, const Activity *activity)
{
    json_field_open(json, "hook", '{');
    json_stream_resource(json, "resource", &activity->change->address);
}

static void close_hook(JsonWriter *json)
{
    json_close(json, '}');
    json_stream_close(json);
}

static void instance_event(JsonWriter json, const Activity *activity, const Value *instance,
                           bool is_timed)
{
    Str id = masked_instance_id(&activity->change->address, instance);
    open_hook(&json, activity);
    json_field(&json, "action", str_of(json_stream_action(activity->action)));
    if (id.len) {
        json_field(&json, "id_key", STR("id"));
        json_field(&json, "id_value", id);
    }
    if (is_timed)
        json_field_int(&json, "elapsed_seconds", seconds_since(activity->began));
    close_hook(&json);
}

static const char *outcome_name(FailureOutcome outcome)
{
    static const char *const names[] = {
        [FAILURE_IGNORED] = "continue",      [FAILURE_RESUME] = "resume",
        [FAILURE_REPLACE] = "replace",       [FAILURE_SETTLE] = "settle",
        [FAILURE_DESTROY_AGAIN] = "destroy",
    };
    return names[outcome];
}

/* `text_field` names the event's text, if it has any. */
static void step_event(const Activity *activity, const Event *event, const char *type,
                       const char *message, const char *text_field)
{
    const PlannedStep *step = event->step;
    JsonWriter json =
        json_stream_open("info", type, "%.*s (%.*s): %s%.*s", STR_ARG(event->change->text),
                         STR_ARG(step->type), message, STR_ARG(event->text));
    open_hook(&json, activity);
    json_field(&json, step->ensures ? "ensure" : "provisioner", step->type);
    json_field_int(&json, "step", step->number + 1);
    if (step->name.len)
        json_field(&json, "name", step->name);
    if (step->item.len)
        masked_json_field(&json, "item", step->item);
    if (step->host.len)
        json_field(&json, "host", step->host);
    if (event->kind == EVENT_STEP_STARTED && step->why.len)
        json_field(&json, "reason", step->why);
    if (text_field)
        json_field(&json, text_field, event->text);

    if (event->kind == EVENT_STEP_OUTPUT)
        json_field(&json, "stream", event->is_stderr ? STR("stderr") : STR("stdout"));
    if (event->kind == EVENT_STEP_FAILED)
        json_field(&json, "next", str_of(outcome_name(event->outcome)));
    if (event->kind == EVENT_STEP_TRANSFER) {
        json_field_int(&json, "bytes_done", (int64_t)event->bytes_done);
        if (event->bytes_total)
            json_field_int(&json, "bytes_total", (int64_t)event->bytes_total);
    }
    close_hook(&json);
}

static JsonWriter open_ending(const Activity *activity, const char *type, const char *outcome)
{
    return json_stream_open("info", type, "%.*s: %s %s after %s", STR_ARG(activity->change->text),
                            action_words(activity->action)->noun, outcome,
                            elapsed_since(activity->began).text);
}

void progress_json(const Activity *activity, const Event *event)
{
    JsonWriter json;

    switch (event->kind) {
    case EVENT_INSTANCE_STARTED:
        json = json_stream_open("info", "apply_start", "%.*s: %s...", STR_ARG(event->change->text),
                                action_words(event->action)->doing);
        instance_event(json, activity, event->value, false);
        break;
    case EVENT_INSTANCE_DONE:
        instance_event(open_ending(activity, "apply_complete", "complete"), activity, event->value,
                       true);
        break;
    case EVENT_INSTANCE_FAILED:
        instance_event(open_ending(activity, "apply_errored", "failed"), activity, NULL, true);
        break;
    case EVENT_INTERRUPTED:
        json = json_stream_open("warn", "interrupted", "Interrupted: ending what runs");
        json_stream_close(&json);
        break;
    case EVENT_STEP_STARTED:
        step_event(activity, event, "provision_start", "Provisioning...", NULL);
        break;
    case EVENT_STEP_CONNECTED:
        step_event(activity, event, "provision_connected", "Connected to ", "login");
        break;
    case EVENT_STEP_NOTICE:
        step_event(activity, event, "provision_notice", "", "notice");
        break;
    case EVENT_STEP_OUTPUT:
        step_event(activity, event, "provision_progress", "", "output");
        break;
    case EVENT_STEP_TRANSFER:
        step_event(activity, event, "provision_transfer", "Copying...", NULL);
        break;
    case EVENT_STEP_DONE:
        step_event(activity, event, "provision_complete", "Provisioning complete", NULL);
        break;
    case EVENT_STEP_FAILED:
        step_event(activity, event, "provision_errored", "Provisioning failed: ", "reason");
        break;
    case EVENT_STEP_QUEUED:
    case EVENT_QUESTION:
    case EVENT_TICK:
        break;
    }
}

void progress_json_reminder(const Activity *activity)
{
    JsonWriter json = json_stream_open(
        "info", "apply_progress", "%.*s: Still %s... [%s elapsed]", STR_ARG(activity->change->text),
        action_words(activity->action)->ongoing, elapsed_since(activity->began).text);
    instance_event(json, activity, NULL, true);
}
