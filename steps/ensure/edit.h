/* What the types that edit a part of a file share. The file is read, edited here, and written back
 * only if the host still has what was read. */
#ifndef HCLRUN_STEPS_ENSURE_EDIT_H
#define HCLRUN_STEPS_ENSURE_EDIT_H

#include "steps/ensure/files.h"

enum {
    /* It travels both ways, and is held in memory for each host that is being changed. */
    MAX_EDITED_BYTES = 16 << 20
};

// clang-format off
#define EDIT_FIELDS                                                                                \
    {"create", &type_bool, FIELD_OPTIONAL, "Makes the file if it is missing.", "false"},           \
    GUARD_FIELDS
// clang-format on

/* `text_name` is the argument that holds what the step writes. */
void edit_probe(Ensure *ensure, const char *text_name);

/* For `compare`. `rewrite` appends all that the file should hold to `out`, given what it holds
 * after any byte order mark. It calls ensure_differs if that is other text, or ensure_fail. */
void edit_compare(Ensure *ensure, void (*rewrite)(Ensure *ensure, Str text, GString *out));

void edit_change(Ensure *ensure, Job *job);

typedef struct {
    Str text;   /* without its ending */
    Str ending; /* LF, CRLF, or nothing at the end of the file */
} FileLine;

/* Takes the first line of `*rest`. False if that is empty. */
bool edit_next_line(Str *rest, FileLine *line);

/* The ending for new lines: that of the file's first line, or LF. */
Str edit_line_ending(Str text);

/* Appends `text`, and an ending if its last line has none. */
void edit_append_whole_lines(GString *out, Str text);

#endif
