/* The bar that shows how far a download is. */
#ifndef HCLRUN_VIEWS_PROGRESS_DOWNLOAD_H
#define HCLRUN_VIEWS_PROGRESS_DOWNLOAD_H

#include <stdbool.h>
#include <stdint.h>

/* Start with only `is_live` set. Times are g_get_monotonic_time's. */
typedef struct {
    bool is_live; /* one line of a terminal is redrawn; otherwise a line is added now and then */
    int64_t began;
    int64_t last_shown;
} DownloadBar;

/* `total` is 0 if it is not known. */
void download_bar_update(DownloadBar *bar, uint64_t done, uint64_t total);

/* Erases the bar, which may then be used again. */
void download_bar_end(DownloadBar *bar);

#endif
