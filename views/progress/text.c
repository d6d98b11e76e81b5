/* The log of an apply, in Terraform's lines, and the account of its failures. */
#include "views/progress/internal.h"

#include "views/masking.h"
#include "views/terminal.h"

#include <inttypes.h>

enum {
    /* The errors above the account name every failure; it is meant to be short. */
    ACCOUNTED_FAILURES = 5
};

static void append_address(GString *out, const Change *change, Action action)
{
    str_append(out, change->text);
    if (change->deposed.len && action == ACTION_DELETE)
        g_string_append_printf(out, " (deposed object %.*s)", STR_ARG(change->deposed));
}

static void begin_line(GString *out, const Activity *activity, const char *style)
{
    g_string_append(out, style);
    append_address(out, activity->change, activity->action);
    g_string_append(out, ": ");
}

static void end_line(GString *out, const Activity *activity, const Value *instance, bool color)
{
    Str id = instance ? masked_instance_id(&activity->change->address, instance) : STR("");
    if (id.len) {
        g_string_append(out, " [id=");
        terminal_append(out, id);
        g_string_append_c(out, ']');
    }
    g_string_append(out, color ? STYLE_RESET "\n" : "\n");
}

/* A step's own line: `style` is that of its text, and may be empty. */
static void step_line(GString *out, const Event *event, bool color, const char *style,
                      const char *prefix)
{
    g_string_append(out, styled(color, STYLE_CYAN));
    append_address(out, event->change, event->action);
    g_string_append(out, " (");
    str_append(out, event->step->type);
    g_string_append(out, color ? "):" STYLE_RESET " " : "): ");
    g_string_append(out, styled(color, style));
    g_string_append(out, prefix);
    str_append(out, event->text);
    g_string_append(out, color && *style ? STYLE_RESET "\n" : "\n");
}

static void step_heading(GString *out, const Activity *activity, const PlannedStep *step,
                         bool color)
{
    begin_line(out, activity, styled(color, STYLE_DIM));
    if (step->ensures) {
        g_string_append_printf(out, "Ensuring %.*s \"%.*s\"%.*s%s%.*s", STR_ARG(step->type),
                               STR_ARG(step->name), STR_ARG(step->item), step->why.len ? ": " : "",
                               STR_ARG(step->why));
        end_line(out, activity, NULL, color);
        return;
    }
    g_string_append_printf(out, "Provisioning with '%.*s'... ", STR_ARG(step->type));
    if (step->name.len)
        g_string_append_printf(out, "[step \"%.*s\"", STR_ARG(step->name));
    else
        g_string_append_printf(out, "[step %" PRIu32, step->number + 1);
    terminal_append(out, step->item);
    g_string_append_c(out, ']');
    end_line(out, activity, NULL, color);
}

void progress_text(GString *out, const Activity *activity, const Event *event, bool color)
{
    const ActionWords *words = action_words(event->action);

    switch (event->kind) {
    case EVENT_INSTANCE_STARTED:
        begin_line(out, activity, styled(color, STYLE_BOLD));
        g_string_append(out, words->doing);
        g_string_append(out, "...");
        end_line(out, activity, event->value, color);
        break;
    case EVENT_INSTANCE_DONE:
        begin_line(out, activity, styled(color, STYLE_GREEN));
        g_string_append(out, words->noun);
        g_string_append(out, " complete after ");
        g_string_append(out, elapsed_since(activity->began).text);
        end_line(out, activity, event->value, color);
        break;
    case EVENT_INSTANCE_FAILED:
        begin_line(out, activity, styled(color, STYLE_RED));
        g_string_append_printf(out, "%s failed after %s", words->noun,
                               elapsed_since(activity->began).text);
        end_line(out, activity, NULL, color);
        break;
    case EVENT_INTERRUPTED:
        g_string_append_printf(out, "%sInterrupted: ending what runs. Interrupt again to quit now.",
                               styled(color, STYLE_YELLOW));
        end_line(out, activity, NULL, color);
        break;
    case EVENT_STEP_STARTED:
        step_heading(out, activity, event->step, color);
        break;
    case EVENT_STEP_CONNECTED:
        step_line(out, event, color, STYLE_DIM, "Connected to ");
        break;
    case EVENT_STEP_NOTICE:
        step_line(out, event, color, STYLE_DIM, "");
        break;
    case EVENT_STEP_OUTPUT:
        step_line(out, event, color, "", "");
        break;
    case EVENT_STEP_FAILED:
        if (event->outcome == FAILURE_IGNORED)
            step_line(out, event, color, STYLE_YELLOW, "Going on after a failure: ");
        break;
    case EVENT_QUESTION:
    case EVENT_TICK:
    case EVENT_STEP_QUEUED:
    case EVENT_STEP_TRANSFER:
    case EVENT_STEP_DONE:
        break;
    }
}

void progress_text_reminder(GString *out, const Activity *activity, bool color)
{
    begin_line(out, activity, styled(color, STYLE_BOLD));
    g_string_append_printf(out, "Still %s... [%s elapsed", action_words(activity->action)->ongoing,
                           elapsed_since(activity->began).text);
    if (activity->step)
        g_string_append_printf(out, ", still running %s", activity->step);
    if (activity->bytes_total)
        g_string_append_printf(out, ", %" PRIu64 "%%",
                               activity->bytes_done * 100 / activity->bytes_total);
    g_string_append_c(out, ']');
    end_line(out, activity, NULL, color);
}

static const char *outcome_text(FailureOutcome outcome)
{
    switch (outcome) {
    case FAILURE_RESUME:
        return "The next apply resumes at this step.";
    case FAILURE_REPLACE:
        return "It is tainted: the next apply replaces it, and starts from the first step.";
    case FAILURE_SETTLE:
        return "It must run only once, so the next apply stops until `hclrun state step` says "
               "whether it did.";
    case FAILURE_DESTROY_AGAIN:
        return "It is not destroyed: the next try runs its destroy steps again.";
    case FAILURE_IGNORED:
        break;
    }
    return "";
}

static void account_for(GString *out, const Activity *activity, bool color)
{
    g_string_append_printf(out, "\n  %s%.*s%s, %s%s%s\n    %s\n", styled(color, STYLE_BOLD),
                           STR_ARG(activity->change->text), styled(color, STYLE_RESET),
                           activity->step, activity->host ? " on " : "",
                           activity->host ? activity->host : "", activity->reason);
    size_t first = activity->line_count > TAIL_LINES ? activity->line_count - TAIL_LINES : 0;
    for (size_t i = first; i < activity->line_count; i++)
        g_string_append_printf(out, "    %s|%s %s\n", styled(color, STYLE_DIM),
                               styled(color, STYLE_RESET), activity->tail[i % TAIL_LINES]->str);
    g_string_append_printf(out, "    %s\n", outcome_text(activity->outcome));
}

void progress_account(GString *out, const ApplyStatus *status, bool color)
{
    g_string_append_printf(out, "\n%sApply %s:%s %zu done, %zu failed, %zu not started.\n",
                           styled(color, STYLE_RED), status->interrupted ? "interrupted" : "failed",
                           styled(color, STYLE_RESET), status->done, status->failed,
                           apply_status_waiting(status));
    unsigned shown = 0;
    for (const GList *link = status->failures.head; link && shown < ACCOUNTED_FAILURES;
         link = link->next, shown++)
        account_for(out, link->data, color);
    if (shown < status->failures.length)
        g_string_append_printf(out, "\n  ... and %u more.\n", status->failures.length - shown);
}
