/* What a student has typed and solved: one JSON file, with an entry for each place of work.
 *
 *     {"version": 1, "work": {ID: {"solved": true, "files": {NAME: TEXT}}}}
 *
 * It is read again for each change, so that a second server with the same file undoes none. */
#ifndef HCLRUN_LEARN_PROGRESS_H
#define HCLRUN_LEARN_PROGRESS_H

#include "base/diag.h"
#include "learn/work.h"

/* In the user's folder for state. */
const char *progress_default_path(Arena *arena, const char *course_id);

/* The file's text, which is that of no progress if there is no file. Empty after an error. */
Str progress_read(Arena *arena, const char *path, Diags *diags);

/* Stores `work` under `id`, which stays solved once it is. False after an error. */
bool progress_save(Arena *arena, const char *path, const char *id, const Work *work, bool is_solved,
                   Diags *diags);

#endif
