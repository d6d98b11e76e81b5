#include "views/progress/status.h"

#include "views/masking.h"

#include <inttypes.h>
#include <stdio.h>

void apply_status_init(ApplyStatus *status, const Plan *plan)
{
    *status = (ApplyStatus){g_hash_table_new(NULL, NULL), .began = g_get_monotonic_time()};
    for (size_t i = 0; i < plan->change_count; i++) {
        Action action = plan->changes[i].action;
        if (action != ACTION_NONE && action != ACTION_FORGET)
            status->total += action_replaces(action) ? 2 : 1;
    }
}

static void end_step(Activity *activity)
{
    g_clear_pointer(&activity->step, g_free);
    g_clear_pointer(&activity->host, g_free);
    g_clear_pointer(&activity->reason, g_free);
    activity->bytes_done = activity->bytes_total = activity->line_count = 0;
}

static void activity_free(Activity *activity)
{
    end_step(activity);
    for (size_t i = 0; i < TAIL_LINES && activity->tail[i]; i++)
        g_string_free(activity->tail[i], true);
    g_free(activity);
}

void apply_status_clear(ApplyStatus *status)
{
    for (GList *link; (link = g_queue_pop_head_link(&status->running)) ||
                      (link = g_queue_pop_head_link(&status->failures));)
        activity_free(link->data);
    g_hash_table_unref(status->activities);
}

Activity *apply_status_find(ApplyStatus *status, const Event *event)
{
    if (!event->change)
        return NULL;
    Activity *activity = g_hash_table_lookup(status->activities, event->change);
    if (activity)
        return activity;

    int64_t now = g_get_monotonic_time();
    activity = g_new(Activity, 1);
    *activity = (Activity){{activity}, event->change, event->action, now, now};
    g_hash_table_insert(status->activities, (gpointer)event->change, activity);
    g_queue_push_tail_link(&status->running, &activity->link);
    return activity;
}

static void begin_step(Activity *activity, const PlannedStep *step)
{
    Arena *scratch = arena_new();
    Str item = masked_text(scratch, step->item);
    end_step(activity);
    activity->step = step->name.len
                         ? g_strdup_printf("step \"%.*s\"%.*s (%.*s)", STR_ARG(step->name),
                                           STR_ARG(item), STR_ARG(step->type))
                         : g_strdup_printf("step %" PRIu32 "%.*s (%.*s)", step->number + 1,
                                           STR_ARG(item), STR_ARG(step->type));
    activity->host = step->host.len ? g_strndup(step->host.ptr, step->host.len) : NULL;
    arena_free(scratch);
}

static void remember_line(Activity *activity, Str line)
{
    if (!str_trim(line).len)
        return;
    GString **slot = &activity->tail[activity->line_count++ % TAIL_LINES];
    if (!*slot)
        *slot = g_string_new(NULL);
    g_string_truncate(*slot, 0);

    size_t kept = line.len;
    if (kept > TAIL_WIDTH)
        kept = (size_t)(g_utf8_find_prev_char(line.ptr, line.ptr + TAIL_WIDTH) - line.ptr);
    str_append(*slot, str_slice(line, 0, kept));
    if (kept < line.len)
        g_string_append(*slot, "...");
}

static void end_activity(ApplyStatus *status, Activity *activity, bool succeeded)
{
    status->done += succeeded;
    status->failed += !succeeded;
    g_hash_table_remove(status->activities, activity->change);
    g_queue_unlink(&status->running, &activity->link);
    if (activity->reason)
        g_queue_push_tail_link(&status->failures, &activity->link);
    else
        activity_free(activity);
}

void apply_status_update(ApplyStatus *status, Activity *activity, const Event *event)
{
    switch (event->kind) {
    case EVENT_INSTANCE_DONE:
    case EVENT_INSTANCE_FAILED:
        end_activity(status, activity, event->kind == EVENT_INSTANCE_DONE);
        break;
    case EVENT_INTERRUPTED:
        status->interrupted = true;
        break;
    case EVENT_STEP_STARTED:
        begin_step(activity, event->step);
        break;
    case EVENT_STEP_OUTPUT:
        remember_line(activity, event->text);
        break;
    case EVENT_STEP_TRANSFER:
        activity->bytes_done = event->bytes_done;
        activity->bytes_total = event->bytes_total;
        break;
    case EVENT_STEP_FAILED:
        if (event->outcome == FAILURE_IGNORED)
            break;
        g_free(activity->reason);
        activity->reason = g_strdup_printf("%.*s", STR_ARG(event->text));
        activity->outcome = event->outcome;
        break;
    case EVENT_INSTANCE_STARTED:
    case EVENT_STEP_QUEUED:
    case EVENT_QUESTION:
    case EVENT_TICK:
    case EVENT_STEP_CONNECTED:
    case EVENT_STEP_NOTICE:
    case EVENT_STEP_DONE:
        break;
    }
}

size_t apply_status_waiting(const ApplyStatus *status)
{
    size_t begun = status->done + status->failed + status->running.length;
    return status->total > begun ? status->total - begun : 0;
}

int64_t seconds_since(int64_t time)
{
    return (g_get_monotonic_time() - time) / G_USEC_PER_SEC;
}

Elapsed elapsed_since(int64_t time)
{
    int seconds = (int)seconds_since(time);
    int minutes = seconds / 60;
    Elapsed elapsed;

    if (minutes >= 60)
        snprintf(elapsed.text, sizeof elapsed.text, "%dh%dm%ds", minutes / 60, minutes % 60,
                 seconds % 60);
    else if (minutes)
        snprintf(elapsed.text, sizeof elapsed.text, "%dm%ds", minutes, seconds % 60);
    else
        snprintf(elapsed.text, sizeof elapsed.text, "%ds", seconds);
    return elapsed;
}

const ActionWords *action_words(Action action)
{
    static const ActionWords words[] = {
        [ACTION_CREATE] = {"Creating", "creating", "Creation"},
        [ACTION_READ] = {"Reading", "reading", "Read"},
        [ACTION_UPDATE] = {"Modifying", "modifying", "Modifications"},
        [ACTION_DELETE] = {"Destroying", "destroying", "Destruction"},
    };
    return &words[action >= ACTION_CREATE && action <= ACTION_DELETE ? action : ACTION_UPDATE];
}
