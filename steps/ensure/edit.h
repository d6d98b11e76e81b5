/* What the types that edit a part of a file share. The file is read, edited here, and written back
 * only if the host still has what was read. */
#ifndef HCLRUN_STEPS_ENSURE_EDIT_H
#define HCLRUN_STEPS_ENSURE_EDIT_H

#include "steps/ensure/files.h"
#include "steps/ensure/line_buffer.h"

enum {
    /* It travels both ways, and is held in memory for each host that is being changed. */
    MAX_EDITED_BYTES = 16 << 20
};

// clang-format off
#define EDIT_FIELDS                                                                                \
    {"create", &type_bool, FIELD_OPTIONAL, "Makes the file if it is missing.", "false"},           \
    GUARD_FIELDS

/* The members of an EnsureType that all such types have alike. */
#define EDIT_TYPE .is_confined = true, .change = edit_change, .complete = edit_complete
// clang-format on

/* `text_name` is the argument that holds what the step writes. Returns the buffer that will hold
 * the file's lines, after any byte order mark, for the step to say which it looks for. */
LineBuffer *edit_probe(Ensure *ensure, const char *text_name);

/* For `compare`. `decide` calls ensure_differs and edit_splice, or ensure_fail, or none. */
void edit_compare(Ensure *ensure, void (*decide)(Ensure *ensure, const LineBuffer *lines));

/* Call it for the lines in their order. */
void edit_splice(Ensure *ensure, Splice splice);

/* The splice that adds whole lines at the end, after an ending if the last line has none. */
void edit_append(Ensure *ensure, Str text);

/* The ending for new lines after `line`, which may be NULL: its own CRLF, or LF. */
Str edit_ending_of(const BufferLine *line);

void edit_change(Ensure *ensure, Job *job);
void edit_complete(Ensure *ensure);

#endif
