/* Where a download lands. Names, modes and links come from the host, and are not trusted: nothing
 * is written outside the destination or through a symbolic link. Each file is whole or absent. */
#ifndef HCLRUN_COMM_LOCAL_DOWNLOAD_WRITER_H
#define HCLRUN_COMM_LOCAL_DOWNLOAD_WRITER_H

#include "comm/job/job.h"

typedef struct DownloadWriter DownloadWriter;

/* `name` is the source's own, from the configuration, or NULL when a folder's contents are meant.
 * Every failure is reported to `error`, after which only download_writer_free may be called. */
DownloadWriter *download_writer_new(const Transfer *transfer, const char *name, CommError *error);

/* Removes a file that is unfinished. */
void download_writer_free(DownloadWriter *writer);

/* The first of these calls is for the source itself, and its `name` is ignored. download_writer_end
 * ends the file that is open, or else the innermost folder. */
bool download_writer_begin_folder(DownloadWriter *writer, Str name, unsigned mode);
bool download_writer_begin_file(DownloadWriter *writer, Str name, unsigned mode);
bool download_writer_write(DownloadWriter *writer, Str bytes);
bool download_writer_end(DownloadWriter *writer);
bool download_writer_link(DownloadWriter *writer, Str name, Str target);

/* Whether the source has begun and ended. */
bool download_writer_is_complete(const DownloadWriter *writer);

#endif
