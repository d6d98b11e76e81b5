/* Input text, and places in it. */
#ifndef HCLRUN_BASE_SOURCE_H
#define HCLRUN_BASE_SOURCE_H

#include "base/str.h"

#include <stdint.h>

typedef struct {
    const char *name; /* as shown in messages */
    Str text;         /* followed by a NUL */
    const uint32_t *line_starts;
    uint32_t line_count;
} Source;

/* Byte offsets, end exclusive. A zeroed Span is nowhere. */
typedef struct {
    const Source *source;
    uint32_t start;
    uint32_t end;
} Span;

#define NO_SPAN ((Span){0})

/* Both count from 1. Columns count code points, and a byte order mark has no width. */
typedef struct {
    uint32_t line;
    uint32_t column;
} Position;

/* Far above any real configuration or template, and low enough for 32-bit offsets. */
enum {
    MAX_FILE_SIZE = 256 << 20
};

/* Copies both. `text` is at most MAX_FILE_SIZE. */
Source *source_new(Arena *arena, const char *name, Str text);

/* Reads a regular file or a pipe of at most MAX_FILE_SIZE, followed by a NUL. On failure returns
 * false with errno set (ENODEV for a device, EPIPE for a pipe with no writer, EFBIG past the
 * limit); see file_error. */
bool file_read(Arena *arena, const char *path, Str *content);
bool stdin_read(Arena *arena, Str *content);              /* which may be a terminal */
bool descriptor_read(Arena *arena, int fd, Str *content); /* waits however long it takes */
const char *file_error(int error_number);

uint32_t source_line_at(const Source *source, uint32_t offset);
/* False for anything but a regular file, since looking would use up the start of a pipe. */
bool file_starts_with(const char *path, Str magic);
bool regular_file_starts_with(const char *path, Str magic); /* where that is known already */

Position source_position(const Source *source, uint32_t offset);

/* Line number `line`, without its line ending. */
Str source_line(const Source *source, uint32_t line);

static inline Str span_text(Span span)
{
    return span.source ? str_slice(span.source->text, span.start, span.end) : STR("");
}

static inline Span span_join(Span first, Span last)
{
    return (Span){first.source, first.start, last.end};
}

#endif
