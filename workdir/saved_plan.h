/* Saving a plan, and the checks that a saved one must pass before it is applied. */
#ifndef HCLRUN_WORKDIR_SAVED_PLAN_H
#define HCLRUN_WORKDIR_SAVED_PLAN_H

#include "workdir/workdir.h"

/* Writes the plan that workdir_plan has made. */
bool saved_plan_write(const Workdir *workdir, const Plan *plan, const char *path);

/* Reads one, and loads the configuration that it holds. NULL after an error. */
const Plan *saved_plan_read(Workdir *workdir, const char *path);

/* Also opens the state, and refuses the plan unless it was made from that very state, and with the
 * variables that are given now. */
const Plan *saved_plan_open(Workdir *workdir, const char *path);

#endif
