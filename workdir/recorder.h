/* Writes an apply into the state's history as it goes. Its rows travel with the commits that the
 * apply makes anyway, so a run that is killed is there as far as it came. */
#ifndef HCLRUN_WORKDIR_RECORDER_H
#define HCLRUN_WORKDIR_RECORDER_H

#include "workdir/workdir.h"

/* As apply_plan. `command` is what the history calls the run. */
bool recorder_apply(Workdir *workdir, const Plan *plan, Str command, Reporter *reporter,
                    Tally *done);

#endif
