#include "views/progress/download.h"

#include "views/terminal.h"

enum {
    BAR_COLUMNS = 24,
    FRAME_US = 100 * 1000,
    REMINDER_US = 10 * G_USEC_PER_SEC,
};

/* With wrapping off, the bar takes one row however narrow the terminal is. */
#define LINE_START "\r\033[?7l"
#define LINE_END "\033[K\033[?7h"

static void append_size(GString *out, const char *before, uint64_t bytes)
{
    if (bytes < 1000 * 1000)
        g_string_append_printf(out, "%s%.0f kB", before, (double)bytes / 1e3);
    else
        g_string_append_printf(out, "%s%.1f MB", before, (double)bytes / 1e6);
}

static void append_bar(GString *out, uint64_t done, uint64_t total)
{
    g_string_append_c(out, '[');
    for (uint64_t column = 0; column < BAR_COLUMNS; column++)
        g_string_append_c(out, column < done * BAR_COLUMNS / total ? '#' : '-');
    g_string_append_printf(out, "] %3d%%  ", (int)(done * 100 / total));
}

void download_bar_update(DownloadBar *bar, uint64_t done, uint64_t total)
{
    int64_t now = g_get_monotonic_time();
    if (!bar->began)
        bar->began = now;
    bool is_due = bar->is_live ? now - bar->last_shown >= FRAME_US
                               : now - MAX(bar->last_shown, bar->began) >= REMINDER_US;
    if (!is_due || done == 0)
        return;
    bar->last_shown = now;

    g_autoptr(GString) out = g_string_new(bar->is_live ? LINE_START "  " : "  ");
    if (done <= total)
        append_bar(out, done, total);
    append_size(out, "", done);
    if (done <= total)
        append_size(out, " of ", total);
    if (now - bar->began >= G_USEC_PER_SEC) {
        append_size(out, ", ", done * G_USEC_PER_SEC / (uint64_t)(now - bar->began));
        g_string_append(out, "/s");
    }
    terminal_write(stdout, g_string_append(out, bar->is_live ? LINE_END : "\n"));
    fflush(stdout);
}

void download_bar_end(DownloadBar *bar)
{
    if (bar->is_live && bar->last_shown)
        fputs(LINE_START LINE_END, stdout);
    *bar = (DownloadBar){.is_live = bar->is_live};
}
