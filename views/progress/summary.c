/* The live summary: what runs, and how far the apply has come. */
#include "views/progress/internal.h"

#include "views/terminal.h"

enum {
    BAR_WIDTH = 20
};

static void append_bar(GString *out, uint64_t done, uint64_t total, bool color)
{
    uint64_t filled = MIN(done, total) * BAR_WIDTH / total;
    g_string_append_printf(out, "[%s", styled(color, STYLE_GREEN));
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(out, i < filled ? '=' : ' ');
    g_string_append_printf(out, "%s]", styled(color, STYLE_RESET));
}

static void append_transfer(GString *out, const Activity *activity, bool color)
{
    g_autofree char *done = g_format_size_full(activity->bytes_done, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *total = g_format_size_full(activity->bytes_total, G_FORMAT_SIZE_IEC_UNITS);
    if (!activity->bytes_total) {
        g_string_append(out, done);
        return;
    }
    append_bar(out, activity->bytes_done, activity->bytes_total, color);
    g_string_append_printf(out, " %s of %s", done, total);
}

static void append_activity(GString *out, const Activity *activity, bool color)
{
    g_string_append_printf(
        out, "%6s  %s%.*s%s  %s  ", elapsed_since(activity->began).text, styled(color, STYLE_BOLD),
        STR_ARG(activity->change->text), styled(color, STYLE_RESET),
        activity->step ? activity->step : action_words(activity->action)->ongoing);
    if (activity->bytes_done)
        append_transfer(out, activity, color);
    else if (activity->host)
        g_string_append_printf(out, "%s%s%s", styled(color, STYLE_DIM), activity->host,
                               styled(color, STYLE_RESET));
    g_string_append_c(out, '\n');
}

static void append_totals(GString *out, const ApplyStatus *status, bool color)
{
    g_string_append_printf(out, "%6s  ", elapsed_since(status->began).text);
    append_bar(out, status->done + status->failed, MAX(status->total, 1), color);
    g_string_append_printf(out, " %zu done, %u running, %zu waiting, %s%zu failed%s\n",
                           status->done, status->running.length, apply_status_waiting(status),
                           styled(color && status->failed, STYLE_RED), status->failed,
                           styled(color && status->failed, STYLE_RESET));
}

int progress_summary(GString *out, const ApplyStatus *status, int rows, bool color)
{
    int lines = 0;
    if (rows > 2) {
        g_string_append_c(out, '\n');
        lines++;
    }
    for (const GList *link = status->running.head; link && lines < rows - 1; link = link->next) {
        append_activity(out, link->data, color);
        lines++;
    }
    append_totals(out, status, color);
    return lines + 1;
}
