/* The check blocks of an exercise, which docs/learn.md describes. Only for use in the sandbox. */
#ifndef HCLRUN_LEARN_CHECKS_H
#define HCLRUN_LEARN_CHECKS_H

#include "learn/trial.h"

/* Why `work` does not pass, for the student to read; NULL if it does. Mistakes in `checks` itself
 * go to `diags`. */
const char *checks_run(Arena *arena, Secrets *secrets, const Work *work, const Source *checks,
                       Diags *diags);

#endif
