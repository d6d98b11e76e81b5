/* A test's local_file may have the path of a real one. What was there is put back at the end. */
#ifndef HCLRUN_TESTING_OVERWRITTEN_H
#define HCLRUN_TESTING_OVERWRITTEN_H

#include "plan/plan.h"

/* One for each test file. */
typedef struct OverwrittenFiles OverwrittenFiles;

OverwrittenFiles *overwritten_new(Arena *arena);

/* Before `plan` is applied: keeps the files that it is known to write. False after an error. */
bool overwritten_keep(OverwrittenFiles *files, const Plan *plan, Diags *diags);

/* False after an error. */
bool overwritten_restore(const OverwrittenFiles *files, Diags *diags);

#endif
