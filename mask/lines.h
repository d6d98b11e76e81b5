/* Turns raw output, cut anywhere, into lines that are safe to show. */
#ifndef HCLRUN_MASK_LINES_H
#define HCLRUN_MASK_LINES_H

#include "mask/escape_filter.h"
#include "mask/secrets.h"

enum {
    /* A longer line is shown in parts, so that memory does not grow with it. */
    MAX_OUTPUT_LINE = 64 << 10
};

/* Fill in the first three, and leave the rest zero. */
typedef struct {
    Secrets *secrets;
    void (*emit)(void *context, Str line);
    void *context;

    EscapeFilter filter;
    GString *pending; /* the start of a line, perhaps after one of base64 that waits for it */
    size_t searched;  /* how much of that holds no line's end */
    GString *masked;
    GString *line;
    MaskProgress progress;
    bool starts_in_secret; /* the next line does */
    bool after_cr;
} Lines;

/* LF, CRLF and a lone CR, as progress meters print, all end a line. */
void lines_feed(Lines *lines, Str bytes);

/* Emits a last line that has no ending, and frees the buffers. `lines` may then be fed again. */
void lines_finish(Lines *lines);

/* Appends `text` made safe in the same way, with LF between its lines. */
void lines_clean(Secrets *secrets, GString *out, Str text);

#endif
