/* A text as a list of lines, for many small edits. Whoever will look for lines says so first. A
 * search and an edit then cost what they find and change, however long the text is. */
#ifndef HCLRUN_STEPS_ENSURE_LINE_BUFFER_H
#define HCLRUN_STEPS_ENSURE_LINE_BUFFER_H

#include "base/str.h"

typedef struct LineBuffer LineBuffer;

typedef struct {
    /* With its ending. In a large text, lines in a row that nobody looks for count as one. */
    Str bytes;
    GSequenceIter *place; /* NULL once it has been removed */
} BufferLine;

/* In no order, and with those that have been removed. */
typedef struct {
    BufferLine **items;
    size_t count;
} BufferLines;

/* Puts `text` in place of the lines from `first` to just before `end`. NULL is the buffer's end. */
typedef struct {
    BufferLine *first, *end;
    Str text; /* whole lines; it must last as long as the buffer */
} Splice;

typedef struct {
    Str text;   /* without its ending */
    Str ending; /* LF, CRLF, or nothing at the end of the file */
} FileLine;

/* Takes the first line of `*rest`. False if that is empty. */
bool file_line_next(Str *rest, FileLine *line);

FileLine buffer_line_parts(const BufferLine *line);

/* It lives in `arena`, and starts empty. */
LineBuffer *line_buffer_new(Arena *arena);

typedef bool LineTest(void *context, Str text);

/* Call these while it is empty. Their results stay up to date: the lines that equal `text` but for
 * white space at the ends; at least those that hold `part`, which is not empty, in either ASCII
 * case; and those that pass `test`, which is asked about every line. */
const BufferLines *line_buffer_watch_equal(LineBuffer *buffer, Str text);
const BufferLines *line_buffer_watch_part(LineBuffer *buffer, Str part);
const BufferLines *line_buffer_watch_test(LineBuffer *buffer, LineTest *test, void *context);

void line_buffer_splice(LineBuffer *buffer, const Splice *splice);

/* NULL stands both before the first line and after the last. */
BufferLine *line_buffer_next(const LineBuffer *buffer, const BufferLine *line);
BufferLine *line_buffer_previous(const LineBuffer *buffer, const BufferLine *line);

/* For qsort, on an array of pointers to lines that have not been removed. */
int buffer_line_order(const void *a, const void *b);

size_t line_buffer_lines_before(const LineBuffer *buffer, const BufferLine *line);
size_t line_buffer_size(const LineBuffer *buffer);

/* Appends the lines from `first` to just before `end`. */
void line_buffer_copy(const LineBuffer *buffer, const BufferLine *first, const BufferLine *end,
                      GString *out);

/* Appends the hunks of a unified diff for splices that have yet to be made. They are in order. */
void line_buffer_diff(const LineBuffer *buffer, const Splice *splices, size_t count, GString *out);

#endif
