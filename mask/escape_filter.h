/* Takes out of a command's output whatever a terminal would obey. */
#ifndef HCLRUN_MASK_ESCAPE_FILTER_H
#define HCLRUN_MASK_ESCAPE_FILTER_H

#include "base/str.h"

/* Starts zeroed, and carries a sequence over from one read to the next. */
typedef struct {
    enum {
        IN_TEXT,
        IN_ESCAPE,  /* after ESC, and any intermediate bytes */
        IN_CONTROL, /* ESC [ */
        IN_STRING,  /* ESC ], and the others that run to a terminator */
    } state;
} EscapeFilter;

/* Appends `bytes` without ECMA-48's escape sequences, and without ASCII's control characters but
 * for tab, CR and LF. No sequence outlasts its line. */
void escape_filter_strip(EscapeFilter *filter, GString *out, Str bytes);

/* Appends `text` as valid UTF-8: stray bytes, and the control characters U+0080 to U+009F, become
 * U+FFFD. */
void escape_filter_repair(GString *out, Str text);

#endif
