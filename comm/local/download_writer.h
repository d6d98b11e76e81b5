/* Where a download lands. Names, modes and links come from the host, and are not trusted: nothing
 * is written outside the destination or through a link. Each file is whole or absent. */
#ifndef HCLRUN_COMM_LOCAL_DOWNLOAD_WRITER_H
#define HCLRUN_COMM_LOCAL_DOWNLOAD_WRITER_H

#include "comm/job/job.h"

typedef struct Sink Sink;

/* `name` is the source's own, from the configuration, or NULL when a folder's contents are meant.
 * Every failure is reported to `error`, after which only sink_free may be called. */
Sink *sink_new(const Transfer *transfer, const char *name, CommError *error);

/* Removes a file that is unfinished. */
void sink_free(Sink *sink);

/* The first of these calls is for the source itself, and its `name` is ignored. sink_end ends the
 * file that is open, or else the innermost folder. */
bool sink_begin_folder(Sink *sink, Str name, unsigned mode);
bool sink_begin_file(Sink *sink, Str name, unsigned mode);
bool sink_write(Sink *sink, Str bytes);
bool sink_end(Sink *sink);
bool sink_link(Sink *sink, Str name, Str target);

/* Whether the source has begun and ended. */
bool sink_is_complete(const Sink *sink);

#endif
