/* A test's local_file or download may have the path of a real file. That is moved aside first, and
 * moved back at the end by a process that outlives hclrun, so a killed test loses nothing either.
 */
#ifndef HCLRUN_TESTING_OVERWRITTEN_H
#define HCLRUN_TESTING_OVERWRITTEN_H

#include "base/diag.h"
#include "base/file_tree.h"

/* One for each test file. Any thread may use it. */
typedef struct OverwrittenFiles OverwrittenFiles;

OverwrittenFiles *overwritten_new(Arena *arena);

/* Sets aside what is at a path, and leaves a copy there for the test. */
WriteGuard *overwritten_guard(OverwrittenFiles *files);

/* Whether `path` will get its own file back. */
bool overwritten_has(OverwrittenFiles *files, const char *path);

/* Call it once, at the end. False after an error. */
bool overwritten_restore(OverwrittenFiles *files, Diags *diags);

#endif
