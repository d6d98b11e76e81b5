/* Which machine an instance's records are about. A machine is known by its SSH host keys. */
#ifndef HCLRUN_STEPS_MACHINE_H
#define HCLRUN_STEPS_MACHINE_H

#include "steps/records.h"

/* Call it once before the steps run. It notes the machine of each record, and where the
 * configuration now says that machine is. */
void machines_open(StepRecords *records);

/* Has the login to `hop`, the target of `step`, refuse all but the machine that earlier applies ran
 * on. This apply's own steps set no such bound, since they may install a system with new keys. */
void machine_expect(const StepRecords *records, const Step *step, Hop *hop);

/* Records that `host_key` answered for `step`, with each step that has run at that address. */
void machine_learn(StepRecords *records, const Step *step, const char *host_key);

#endif
