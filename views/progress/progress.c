#include "views/progress/progress.h"

#include "views/progress/internal.h"
#include "views/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    REMINDER_US = 10 * G_USEC_PER_SEC,
    /* The summary is redrawn no more often than this, however fast events come. */
    FRAME_US = 50000,
    SUMMARY_ROWS = 12,
    /* A log that is this long is written without waiting for a tick. */
    BACKLOG = 32 << 10,
};

/* With wrapping off, a line of the summary takes one row however wide it is. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"
#define UP_AND_ERASE "\r\033[%dA\033[J"

typedef struct {
    Reporter base;
    ProgressOptions options;
    ApplyStatus status;
    GString *log;      /* not yet written */
    int summary_lines; /* now on the screen */
    int64_t last_frame;
} Progress;

static void write_log(Progress *progress)
{
    if (progress->summary_lines) {
        g_autofree char *erase = g_strdup_printf(UP_AND_ERASE, progress->summary_lines);
        g_string_prepend(progress->log, erase);
    }
    progress->summary_lines = 0;
    terminal_write(stdout, progress->log);
}

static int summary_rows(void)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row)
        return SUMMARY_ROWS;
    return MIN(size.ws_row / 2, SUMMARY_ROWS);
}

static void draw_frame(Progress *progress)
{
    g_string_append(progress->log, WRAP_OFF);
    int lines =
        progress_summary(progress->log, &progress->status, summary_rows(), progress->options.color);
    g_string_append(progress->log, WRAP_ON);
    write_log(progress);
    progress->summary_lines = lines;
}

static void remind(Progress *progress, int64_t now)
{
    for (GList *link = progress->status.running.head; link; link = link->next) {
        Activity *activity = link->data;
        if (now - activity->last_reminder < REMINDER_US)
            continue;
        activity->last_reminder = now - (now - activity->began) % REMINDER_US;
        if (progress->options.json)
            progress_json_reminder(activity);
        else
            progress_text_reminder(progress->log, activity, progress->options.color);
    }
}

static void tick(Progress *progress)
{
    int64_t now = g_get_monotonic_time();
    bool frame_is_due = now - progress->last_frame >= FRAME_US;
    if (frame_is_due)
        progress->last_frame = now;

    if (!progress->options.live) {
        if (frame_is_due)
            remind(progress, now);
        write_log(progress);
    } else if (frame_is_due) {
        draw_frame(progress);
    }
    fflush(stdout);
}

static void report(Reporter *reporter, const Event *event)
{
    Progress *progress = (Progress *)reporter;
    Activity *activity = apply_status_find(&progress->status, event);

    if (progress->options.json)
        progress_json(activity, event);
    else
        progress_text(progress->log, activity, event, progress->options.color);
    apply_status_update(&progress->status, activity, event);

    if (event->kind == EVENT_TICK)
        tick(progress);
    else if (event->kind == EVENT_QUESTION)
        progress_stop(reporter);
    else if (progress->log->len > BACKLOG)
        write_log(progress);
}

Reporter *progress_new(const Plan *plan, const ProgressOptions *options)
{
    Progress *progress = g_new(Progress, 1);
    *progress = (Progress){{report}, *options, .log = g_string_new(NULL)};
    apply_status_init(&progress->status, plan);
    progress->last_frame = progress->status.began;
    return &progress->base;
}

void progress_stop(Reporter *reporter)
{
    write_log((Progress *)reporter);
    fflush(stdout);
}

void progress_end(Reporter *reporter)
{
    Progress *progress = (Progress *)reporter;
    progress_stop(reporter);
    if (!progress->options.json && progress->status.failures.length) {
        progress_account(progress->log, &progress->status,
                         progress->options.color && terminal_has_color(stderr));
        terminal_write(stderr, progress->log);
    }
    apply_status_clear(&progress->status);
    g_string_free(progress->log, true);
    g_free(progress);
}
